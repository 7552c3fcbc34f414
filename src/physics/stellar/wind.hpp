#pragma once

#include "physics/stellar/star.hpp"

namespace tucana::stellar {

/// The mass that a star loses in a year, after Belczynski et al. (2010).
double wind_rate(const Star& star);

/// Winds slow a star down. It loses the share `by_wind + magnetic Omega^2` of its spin in a year.
struct Braking {
  double by_wind = 0, magnetic = 0;

  double at(double Omega) const { return by_wind + magnetic * square(Omega); }
  /// The mean over `dt` years in which nothing else acts on a spin that starts at Omega.
  double mean_over(double dt, double Omega) const {
    return dt > 0 ? by_wind + std::log1p(2 * magnetic * square(Omega) * dt) / (2 * dt) : at(Omega);
  }
};
/// For a star whose envelope reaches to R.
Braking braking(const Star& star, double R, double wind);

/// A step in which a star that loses mass at `rate` loses little of it, and no more than its envelope.
double step_for_loss(const Star& star, double rate);

/// The mass of a star after a loss, which cannot reach into the core of a giant.
inline double mass_after_loss(const Star& star, double loss) {
  return max(star.mass() - loss, is_giant(star.type()) ? star.core_mass() : 0);
}

}  // namespace tucana::stellar
