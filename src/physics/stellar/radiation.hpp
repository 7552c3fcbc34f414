#pragma once

#include "physics/stellar/orbit.hpp"

// Gravitational waves from the masses m1 and m2, averaged over their orbit (Peters 1964).
namespace tucana::stellar {

/// The time in which the orbit would vanish if a kept its present rate of change.
double decay_time(const KeplerOrbit& orbit, double m1, double m2);

/// Shrinks the orbit for a time well below that.
void radiate(KeplerOrbit& orbit, double m1, double m2, double dt);

/// The time until the two merge, good to 3% (Mandel 2021).
double time_to_merge(const KeplerOrbit& orbit, double m1, double m2);

/// The eccentricity that the inspiral has, had or will have when its waves peak at 10 Hz (Wen 2003). It is 1
/// if they are higher than that from the start.
double eccentricity_at_10_hertz(const KeplerOrbit& orbit, double M);

}  // namespace tucana::stellar
