#pragma once

#include <png.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "pictures/view/picture.hpp"
#include "support/scratch.hpp"

namespace tucana::test {

/// Red, green and blue bytes, the top row first.
struct Picture {
  view::Size size;
  std::vector<std::uint8_t> bytes;

  friend bool operator==(const Picture&, const Picture&) = default;

  static Picture of_png(const std::filesystem::path& file) {
    png_image png{.version = PNG_IMAGE_VERSION};
    if (png_image_begin_read_from_file(&png, file.c_str()) == 0) throw std::runtime_error(png.message);
    png.format = PNG_FORMAT_RGB;
    Picture picture{{static_cast<int>(png.width), static_cast<int>(png.height)},
                    std::vector<std::uint8_t>(std::size_t{3} * png.width * png.height)};
    if (png_image_finish_read(&png, nullptr, picture.bytes.data(), 0, nullptr) == 0) {
      throw std::runtime_error(png.message);
    }
    return picture;
  }

  /// Xvfb's file of a 24-bit screen ends with its pixels: blue, green, red and a spare byte.
  static Picture of_screen(const std::filesystem::path& file, view::Size size) {
    const std::string dump = contents(file);
    Picture picture{size};
    for (std::size_t at = dump.size() - std::size_t{4} * size.width * size.height; at < dump.size();
         at += 4) {
      for (const std::size_t channel : {2, 1, 0}) picture.bytes.push_back(dump[at + channel]);
    }
    return picture;
  }

  /// The middle of what is clearly red, or clearly blue; not a number if nothing is.
  view::Point red_star() const { return centroid(0, 2); }
  view::Point blue_star() const { return centroid(2, 0); }

 private:
  view::Point centroid(std::size_t strong, std::size_t weak) const {
    double total = 0, x = 0, y = 0;
    const std::uint8_t* pixel = bytes.data();
    for (int row = 0; row < size.height; ++row) {
      for (int column = 0; column < size.width; ++column, pixel += 3) {
        const double weight = std::max(pixel[strong] - pixel[weak] - 30, 0);
        total += weight;
        x += weight * (column + 0.5);
        y += weight * (row + 0.5);
      }
    }
    return {x / total, y / total};
  }
};

}  // namespace tucana::test
