#pragma once

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"

// Post-Newtonian terms between two bodies, with G = 1.
namespace tucana {

/// What they add to the acceleration of one body as seen from the other, in harmonic coordinates (Blanchet
/// 2014). `nu` is m1 m2 / mass^2.
Vec3 post_newtonian(Separation state, double mass, double nu, const Relativity& terms);

/// The distance at which two bodies merge: the sum of their radii or, with any term on, at least 10 M / c^2.
double contact_distance(double radii, double mass, const Relativity& terms);
double contact_distance(const Hierarchy& pair, const Relativity& terms);

// Of the outermost orbit of `pair`, on average.

/// Whether nothing but tides changes it.
inline bool is_keplerian(const Hierarchy& pair, const Relativity& terms) {
  return !terms.any() && pair.softening == 0;
}
/// The angular speed of the pericentre, which softening turns too.
double precession_rate(const Hierarchy& pair, const Relativity& terms);
/// -(da / dt) / a, after Peters (1964).
double decay_rate(const Hierarchy& pair, const Relativity& terms);
/// The time until the pericentre has shrunk to the contact distance.
double lifetime(const Hierarchy& pair, const Relativity& terms);
/// Moves it on by `duration`. It shrinks no further than to contact.
void advance_orbit(Hierarchy& pair, double duration, const Relativity& terms);

}  // namespace tucana
