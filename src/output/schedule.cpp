#include "output/schedule.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/numbers.hpp"

namespace tucana {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// The short decimal that `time` misses only by `rounding`, if there is one: 3 x 0.1 is meant to be 0.3.
double as_meant(double time, double rounding) {
  const double decimal = std::abs(time) <= rounding ? 0 : parse_real(fmt::format("{:.12g}", time));
  return std::abs(decimal - time) <= rounding ? decimal : time;
}

}  // namespace

double Schedule::next_after(double time) const {
  if (backwards) {
    Schedule mirrored{-start, every, ends};
    for (double& end : mirrored.ends) end = -end;
    return 0 - mirrored.next_after(-time);
  }
  const double next_end = *std::ranges::upper_bound(ends, time);
  if (every == 0) return next_end;
  const auto rounding = [&](double at) { return 2 * epsilon * (std::abs(start) + std::abs(at)); };
  // A multiple of `every` this close to an end is that end.
  const auto slack = [&](double at) { return 1e-9 * every + 2 * rounding(at); };
  const double next = start + (std::floor((time + slack(time) - start) / every) + 1) * every;
  return next < next_end - slack(next_end) ? as_meant(next, rounding(next)) : next_end;
}

void Schedule::move_end(double until, double reached) {
  std::erase_if(ends,
                [&](double end) { return (backwards ? end < reached : end > reached) || end == until; });
  ends.push_back(until);
}

}  // namespace tucana
