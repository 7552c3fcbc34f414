#include "pictures/paint/lettering.hpp"

#include <cairo.h>

#include <memory>
#include <numbers>

#include "core/errors.hpp"

namespace tucana::view {
namespace {

template <class T>
auto owned(T* object, void (*destroy)(T*)) {
  return std::unique_ptr<T, void (*)(T*)>(object, destroy);
}

void dip(cairo_t* pen, Ink ink) { cairo_set_source_rgba(pen, ink.red, ink.green, ink.blue, ink.opacity); }

void draw_backdrop(cairo_t* pen, const Panel& panel) {
  constexpr double radius = 10, quarter = std::numbers::pi / 2;
  const double right = panel.size.width / panel.pixels_per_point - radius;
  const double bottom = panel.size.height / panel.pixels_per_point - radius;
  cairo_arc(pen, right, bottom, radius, 0, quarter);
  cairo_arc(pen, radius, bottom, radius, quarter, 2 * quarter);
  cairo_arc(pen, radius, radius, radius, 2 * quarter, 3 * quarter);
  cairo_arc(pen, right, radius, radius, 3 * quarter, 4 * quarter);
  dip(pen, panel.backdrop);
  cairo_fill(pen);
}

void draw(cairo_t* pen, const Line& line) {
  dip(pen, line.inks.front());
  if (line.inks.size() > 1) {
    const auto gradient = owned(cairo_pattern_create_linear(line.from.x, line.from.y, line.to.x, line.to.y),
                                cairo_pattern_destroy);
    for (std::size_t i = 0; i < line.inks.size(); ++i) {
      const double along = static_cast<double>(i) / static_cast<double>(line.inks.size() - 1);
      const Ink ink = line.inks[i];
      cairo_pattern_add_color_stop_rgba(gradient.get(), along, ink.red, ink.green, ink.blue, ink.opacity);
    }
    cairo_set_source(pen, gradient.get());
  }
  cairo_set_line_width(pen, line.width);
  cairo_move_to(pen, line.from.x, line.from.y);
  cairo_line_to(pen, line.to.x, line.to.y);
  cairo_stroke(pen);
}

/// With a dark rim, so that it can be read over stars.
void draw(cairo_t* pen, const Text& text) {
  cairo_set_font_size(pen, text.size);
  cairo_text_extents_t extents;
  cairo_text_extents(pen, text.words.c_str(), &extents);
  cairo_move_to(pen, text.at.x - text.anchor * extents.x_advance, text.at.y);
  cairo_text_path(pen, text.words.c_str());
  cairo_set_line_width(pen, 3);
  dip(pen, {0.02, 0.025, 0.04, 0.6});
  cairo_stroke_preserve(pen);
  dip(pen, text.ink);
  cairo_fill(pen);
}

}  // namespace

std::vector<std::uint32_t> draw_panel(const Panel& panel) {
  const auto [width, height] = panel.size;
  std::vector<std::uint32_t> pixels(static_cast<std::size_t>(width) * height);
  const auto surface =
      owned(cairo_image_surface_create_for_data(reinterpret_cast<unsigned char*>(pixels.data()),
                                                CAIRO_FORMAT_ARGB32, width, height, 4 * width),
            cairo_surface_destroy);
  const auto owner = owned(cairo_create(surface.get()), cairo_destroy);
  cairo_t* const pen = owner.get();
  cairo_scale(pen, panel.pixels_per_point, panel.pixels_per_point);
  cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(pen, CAIRO_LINE_JOIN_ROUND);
  cairo_select_font_face(pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);

  draw_backdrop(pen, panel);
  for (const Line& line : panel.lines) draw(pen, line);
  for (const Text& text : panel.texts) draw(pen, text);
  if (cairo_status(pen) != CAIRO_STATUS_SUCCESS) {
    throw Error("cannot draw the labels: {}", cairo_status_to_string(cairo_status(pen)));
  }
  cairo_surface_flush(surface.get());
  return pixels;
}

}  // namespace tucana::view
