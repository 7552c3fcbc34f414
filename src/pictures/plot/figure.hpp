#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tucana {

/// Text is UTF-8 with PLplot's escapes: "#u" starts and "#d" ends a superscript, and the reverse a subscript;
/// "#<italic/>" and "#<upright/>" set the style.
struct Axis {
  std::string quantity, unit;
  bool logarithmic = false;
  bool whole_numbers = false;
  bool reversed = false;  ///< only for x: it falls to the right
  /// Without one it takes in the values, and zero too unless it is logarithmic.
  std::optional<std::pair<double, double>> range;
  bool is_longitude = false;  ///< in degrees: it rises to the left, and its numbers go round at 360
};

/// Every value is finite, and above zero on a logarithmic axis.
struct Series {
  enum class Colour { blue, pale_blue, orange };

  std::string label;  ///< written at its right end
  Colour colour = Colour::blue;
  std::vector<double> x, y;
  std::vector<double> low, high;  ///< if there are any, it is drawn as points with error bars
  bool is_scattered = false;      ///< whether it is drawn as small dots, with no line
};

/// A dashed upright line.
struct Mark {
  std::string label;
  double x = 0;
};

struct Panel {
  Axis x, y;
  std::vector<Series> series;
  std::vector<Mark> marks;
  std::string note;  ///< above the top right corner
};

/// Rows of panels, from the top.
using Figure = std::vector<std::vector<Panel>>;

enum class FigureFormat { png, svg, pdf };

/// The module that draws figures: see core/module.hpp.
struct ChartModule {
  static constexpr const char* module_name = "chart";

  /// The bytes of the file. Throws Error if the plotting library cannot draw.
  std::string (*draw)(const Figure& figure, FigureFormat format);
};

}  // namespace tucana
