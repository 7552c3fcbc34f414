#pragma once

#include <cstdio>
#include <string>

#include "pictures/plot/figure.hpp"

namespace tucana::chart {

/// PLplot's one output stream, into memory. Lengths are in points.
class Page {
 public:
  enum Ink { paper, black, blue, pale_blue, orange, grey };

  static constexpr double width = 518, height = 360;  ///< two columns of a journal

  /// Throws Error if PLplot has no driver for the format.
  explicit Page(FigureFormat format);
  ~Page();
  Page(const Page&) = delete;
  Page& operator=(const Page&) = delete;

  void pen(Ink ink, double line_width) const;
  void font_size(double size) const;
  /// The unit in which PLplot measures distances from a box.
  double text_height() const;
  /// The bytes of the file.
  std::string finish();

 private:
  void close();

  double dots_per_point_;
  char* bytes_ = nullptr;
  std::size_t size_ = 0;
  bool open_ = false;
};

}  // namespace tucana::chart
