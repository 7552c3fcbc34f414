#include "pictures/chart/scale.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace tucana::chart {
namespace {

/// With a true minus sign.
std::string number(double value) { return fmt::format("{}{:.10g}", value < 0 ? "−" : "", std::abs(value)); }

std::string power_of_ten(double exponent) { return fmt::format("10#u{}#d", number(exponent)); }

}  // namespace

Scale::Scale(const Axis& axis, const std::vector<double>& values, double most_ticks)
    : logarithmic(axis.logarithmic), is_longitude(axis.is_longitude) {
  if (axis.range) {
    std::tie(low, high) = *axis.range;
  } else if (!values.empty()) {
    const auto [least, most] = std::ranges::minmax(values);
    const double margin = 0.06 * (place(most) - (logarithmic ? place(least) : 0));
    low = logarithmic ? place(least) - margin : axis.whole_numbers ? -0.04 * std::max(most, 1.0) : 0;
    high = std::max(place(most) + margin, axis.whole_numbers ? 1.2 : low);
  }
  if (logarithmic && std::floor(high) - std::ceil(low) < 1) {  // so that two ticks have numbers
    low = std::min(
        low, std::floor(high - 1e-6) - (std::floor(high) < low || high - std::floor(high) > 0.5 ? 0 : 1));
    high = std::max(high, std::ceil(low) + 1);
  }
  if (high <= low) high = low + std::max(1.0, std::abs(low));

  const double least_tick =
      std::max((high - low) / most_ticks, logarithmic || axis.whole_numbers ? 1.0 : 0.0);
  const double decade = std::pow(10, std::floor(std::log10(least_tick)));
  const int multiple = least_tick <= decade       ? 1
                       : least_tick <= 2 * decade ? 2
                       : least_tick <= 5 * decade ? 5
                                                  : 10;
  tick = logarithmic ? std::ceil(least_tick) : multiple * decade;
  subticks = logarithmic || (axis.whole_numbers && tick < 10) ? static_cast<int>(tick)
             : multiple == 2                                  ? 4
                                                              : 5;

  const double size = std::max(std::abs(low), std::abs(high));
  if (!logarithmic && !is_longitude && (size < 0.1 || size >= 1e4)) exponent = std::floor(std::log10(size));
  const std::string factor = exponent == 0 ? "" : power_of_ten(exponent) + (axis.unit.empty() ? "" : " ");
  title = factor.empty() && axis.unit.empty() ? axis.quantity
                                              : fmt::format("{} [{}{}]", axis.quantity, factor, axis.unit);
}

double Scale::place(double value) const { return logarithmic ? std::log10(value) : value; }

std::vector<double> Scale::places(std::vector<double> values) const {
  for (double& value : values) value = place(value);
  return values;
}

std::string Scale::text(double place) const {
  place = std::round(place / tick) * tick;
  if (logarithmic) return low > -3 && high < 4 ? number(std::pow(10, place)) : power_of_ten(place);
  if (is_longitude) return number(place - 360 * std::floor(place / 360));
  return number(place / std::pow(10, exponent));
}

}  // namespace tucana::chart
