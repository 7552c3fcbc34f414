#pragma once

#include "core/random.hpp"
#include "models/settings.hpp"

/// The observed distributions of the companions of stars. Masses are in Msun.
namespace tucana {

struct Companion {
  double period = 0;      ///< in days
  double mass_ratio = 0;  ///< to the primary; 0 under Kroupa's law, which pairs stars at random
  double eccentricity = 0;
};

/// A companion under one of the laws kroupa, sana, raghavan, duquennoy_mayor and moe. Its mass ratio is at
/// least `least_ratio`, unless the law hardly ever gives one so large.
Companion draw_companion(BinaryLaw law, double primary, double least_ratio, Random& random);

/// The companion after the pre-main-sequence evolution of Kroupa (1995). `pericentre` is in Rsun.
Companion eigenevolved(const Companion& companion, double pericentre);

/// The mean number of companions with mass ratios above 0.1, after Moe & Di Stefano (2017).
double moe_companion_frequency(double primary);

/// From 0 to 3 companions, by the truncated Poisson distribution that has that mean.
std::size_t draw_moe_multiplicity(double primary, Random& random);

}  // namespace tucana
