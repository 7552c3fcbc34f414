#include "core/stellar_radius.hpp"

#include <algorithm>
#include <cmath>

namespace tucana {
namespace {

/// In solar units.
double zero_age_radius(double mass) {
  const auto M = [&](double exponent) { return std::pow(mass, exponent); };
  return (1.715359 * M(2.5) + 6.597788 * M(6.5) + 10.08855 * M(11) + 1.012495 * M(19) +
          0.07490166 * M(19.5)) /
         (0.01077422 + 3.082234 * M(2) + 17.84778 * M(8.5) + M(18.5) + 0.00022582 * M(19.5));
}

}  // namespace

double main_sequence_radius_in_suns(double mass) {
  constexpr double jupiter = 1e-3, heaviest = 100, slope = 0.69;
  if (mass < jupiter) return 0.1 * std::cbrt(mass / jupiter);
  if (mass > heaviest) return zero_age_radius(heaviest) * std::pow(mass / heaviest, slope);
  return std::max(0.1, zero_age_radius(mass));
}

double main_sequence_radius(double mass, const Units& units) {
  return main_sequence_radius_in_suns(mass * (units.si(Dimension::mass) / si::solar_mass)) *
         (si::solar_radius / units.si(Dimension::length));
}

}  // namespace tucana
