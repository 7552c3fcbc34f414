#pragma once

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// One star of a pair as the other sees it.
struct RelativeOrbit {
  Vec3 position;
  Vec3 velocity;
};

/// A Kepler orbit at a random time and in a random orientation, whose semi-major axis is log-uniform over
/// `axes`. `mu` is G times the mass of the pair.
RelativeOrbit draw_binary_orbit(double mu, Range axes, Eccentricities eccentricities, Random& random);

}  // namespace tucana
