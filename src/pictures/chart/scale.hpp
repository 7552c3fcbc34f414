#pragma once

#include <string>
#include <vector>

#include "pictures/plot/figure.hpp"

namespace tucana::chart {

/// An axis in the library's coordinates, which for a logarithmic one are decades.
struct Scale {
  bool logarithmic = false, is_longitude = false;
  double low = 0, high = 1;
  double tick = 0;  ///< between numbered ticks
  int subticks = 0;
  double exponent = 0;  ///< of the power of ten that the numbers leave to the title
  std::string title;

  /// With at most about `most_ticks` numbered ticks.
  Scale(const Axis& axis, const std::vector<double>& values, double most_ticks);

  double place(double value) const;
  std::vector<double> places(std::vector<double> values) const;
  /// The number at a tick.
  std::string text(double place) const;
};

}  // namespace tucana::chart
