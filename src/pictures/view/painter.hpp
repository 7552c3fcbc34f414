#pragma once

#include <memory>
#include <span>

#include "pictures/view/picture.hpp"

namespace tucana::view {

/// Draws with OpenGL, on the thread that made it.
class Painter {
 public:
  virtual ~Painter() = default;

  virtual void set_stars(std::span<const Sprite> sprites) = 0;
  /// Into the window. Returns when the drawing is done.
  virtual void paint(const Shot& shot) = 0;
  virtual Image photograph(const Shot& shot) = 0;
  /// The OpenGL driver's name for what does the drawing.
  virtual std::string renderer() const = 0;
};

/// What src/paint exports.
struct PaintModule {
  static constexpr const char* module_name = "paint";

  /// For the open Window, which must outlive the painter.
  std::unique_ptr<Painter> (*window_painter)();
  /// Needs no display, and only takes photographs.
  std::unique_ptr<Painter> (*headless_painter)();
  /// The bytes of a PNG file. From any thread.
  std::string (*png)(const Image& image);
};

}  // namespace tucana::view
