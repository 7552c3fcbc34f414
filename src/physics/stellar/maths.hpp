#pragma once

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <numbers>

#include "core/units.hpp"
#include "core/vec3.hpp"

// This layer works in Msun, Rsun, Lsun and years. Only the ages along a track are in Myr, as in the papers.
namespace tucana::stellar {

using std::abs, std::cbrt, std::clamp, std::exp, std::log, std::log10, std::max, std::min, std::pow,
    std::sqrt;
using std::numbers::pi;

constexpr double Myr = 1e6;
constexpr double never = std::numeric_limits<double>::infinity();
constexpr double km_per_s = 1e3 * si::year / si::solar_radius;
constexpr double light_speed = si::light_speed * si::year / si::solar_radius;
constexpr double G =
    si::gravitational_constant * si::solar_mass * si::year * si::year / cube(si::solar_radius);

constexpr double square(double x) { return x * x; }

struct Knot {
  double x, y;
};

/// Straight lines between the knots, and a constant beyond the first and the last.
inline double line(double x, std::initializer_list<Knot> knots) {
  const Knot* left = knots.begin();
  if (x <= left->x) return left->y;
  for (const Knot* right = left + 1; right != knots.end(); left = right++) {
    if (x < right->x) return left->y + (right->y - left->y) * (x - left->x) / (right->x - left->x);
  }
  return left->y;
}

/// The share of the time from `start` to `end` that has elapsed at t.
inline double elapsed_share(double t, double start, double end) { return line(t, {{start, 0}, {end, 1}}); }

/// Goes from `from` at u = 0 to `to` at u = 1, linearly in the logarithm.
inline double log_lerp(double from, double to, double u) { return from * pow(to / from, u); }

/// The x from `low` to `high` at which a rising function reaches `value`, or else the nearer end.
double solve_rising(const auto& function, double value, double low, double high) {
  for (int halvings = 0; halvings < 48; ++halvings) {
    const double middle = sqrt(low * high);
    (function(middle) < value ? low : high) = middle;
  }
  return low;
}

}  // namespace tucana::stellar
