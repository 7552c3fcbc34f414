// What a painter is told to draw.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace tucana::view {

struct Size {
  int width = 0, height = 0;

  friend bool operator==(Size, Size) = default;
};

/// From the top left.
struct Point {
  double x = 0, y = 0;

  friend bool operator==(Point, Point) = default;
};

using Triple = std::array<float, 3>;

/// One star, as the graphics card holds it.
struct Sprite {
  Triple position;
  float size;    ///< 1 for a typical star
  Triple light;  ///< linear red, green and blue at its middle
};

/// In sRGB, from 0 to 1.
struct Ink {
  double red = 1, green = 1, blue = 1, opacity = 1;

  friend bool operator==(Ink, Ink) = default;
};

struct Text {
  std::string words;
  Point at;  ///< on the baseline
  double size = 0;
  Ink ink;
  double anchor = 0;  ///< the share of the text that lies left of `at`

  friend bool operator==(const Text&, const Text&) = default;
};

/// With round ends, so that a line of no length is a dot.
struct Line {
  Point from, to;
  double width = 1;
  std::vector<Ink> inks;  ///< several make a gradient

  friend bool operator==(const Line&, const Line&) = default;
};

/// A rectangle of labels. Its contents are measured in points from its corner.
struct Panel {
  Point corner;  ///< in pixels
  Size size;     ///< in pixels
  double pixels_per_point = 1;
  Ink backdrop{.opacity = 0};
  std::vector<Line> lines;
  std::vector<Text> texts;

  friend bool operator==(const Panel&, const Panel&) = default;
};

/// One picture of the sprites. Lengths are in the units of their positions.
struct Shot {
  Size size;
  Triple target;                ///< the point in the middle of the picture
  std::array<Triple, 3> axes;   ///< right, up, and towards the eye
  float eye_distance = 1;       ///< from the target
  float pixels_per_length = 1;  ///< at the target's distance
  float star_width = 1;         ///< of a typical star's Gaussian, in pixels
  float exposure = 1;
  std::vector<Panel> panels;
};

/// Red, green and blue bytes, the bottom row first.
struct Image {
  Size size;
  std::vector<std::uint8_t> bytes;
};

}  // namespace tucana::view
