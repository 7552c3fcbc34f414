#include "pictures/chart/page.hpp"

#include <plplot.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>

#include "core/errors.hpp"

namespace tucana::chart {
namespace {

constexpr double png_dots_per_inch = 300;

/// Given an unknown driver, PLplot would ask for another on standard input.
void require_driver(std::string_view driver) {
  std::array<const char*, 128> descriptions{}, names{};
  const char** description_list = descriptions.data();
  const char** name_list = names.data();
  int count = names.size();
  plgDevs(&description_list, &name_list, &count);
  if (std::find(names.begin(), names.begin() + count, driver) == names.begin() + count) {
    throw Error("PLplot has no '{}' driver: install plplot-driver-cairo, or its equivalent", driver);
  }
}

}  // namespace

Page::Page(FigureFormat format) : dots_per_point_(format == FigureFormat::png ? png_dots_per_inch / 72 : 1) {
  const char* driver = std::array{"pngcairo", "svgcairo", "pdfcairo"}.at(static_cast<std::size_t>(format));
  require_driver(driver);
  std::FILE* file = open_memstream(&bytes_, &size_);
  if (file == nullptr) throw std::bad_alloc();
  plsdev(driver);
  plsfile(file);
  plspage(0, 0, static_cast<PLINT>(width * dots_per_point_), static_cast<PLINT>(height * dots_per_point_), 0,
          0);
  plscol0(paper, 255, 255, 255);
  plscol0(black, 0, 0, 0);
  plscol0(grey, 120, 120, 120);
  // Okabe and Ito's colours, which the colour-blind can tell apart.
  plscol0(blue, 0, 114, 178);
  plscol0(pale_blue, 86, 180, 233);
  plscol0(orange, 213, 94, 0);
  plinit();
  open_ = true;
  pladv(0);
}

Page::~Page() {
  close();
  std::free(bytes_);
}

void Page::pen(Ink ink, double line_width) const {
  plcol0(ink);
  plwidth(line_width * dots_per_point_);
}

void Page::font_size(double size) const {
  // The Cairo drivers take a dot for a point, and ask Pango for a font at 96 dots an inch.
  const double millimetres = size * dots_per_point_ * 25.4 / 96;
  plschr(millimetres, 1);
  plsmaj(0.45 * millimetres, 1);
  plsmin(0.25 * millimetres, 1);
}

double Page::text_height() const {
  PLFLT usual = 0, millimetres = 0, left = 0, right = 0, bottom = 0, top = 0;
  plgchr(&usual, &millimetres);
  plgspa(&left, &right, &bottom, &top);
  return millimetres * width / (right - left);
}

std::string Page::finish() {
  close();
  return {bytes_, size_};
}

void Page::close() {
  if (std::exchange(open_, false)) plend();  // which closes the file
}

}  // namespace tucana::chart
