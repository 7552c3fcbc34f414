#pragma once

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"

// Post-Newtonian terms between two bodies, with G = 1.
namespace tucana {

/// The distance at which two bodies merge: the sum of their radii or a star's tidal radius, and with any term
/// on at least 10 M / c^2.
double contact_distance(double m1, double R1, double m2, double R2, const Relativity& terms);
double contact_distance(const Hierarchy& pair, const Relativity& terms);

/// What the first order adds to the Newtonian energy of a `pair` at `state`, over its reduced mass (Blanchet
/// 2014).
double specific_relativistic_energy(const Hierarchy& pair, Separation state, const Relativity& terms);

// Of the outermost orbit of `pair`, on average.

/// Whether nothing but tides changes it.
inline bool is_keplerian(const Hierarchy& pair, const Relativity& terms) {
  return !terms.any() && pair.softening == 0;
}
/// Within this pericentre, its stars would touch, or mean elements of first order would lose its size.
double least_mean_pericentre(const Hierarchy& pair, const Relativity& terms);
struct MeanChange {
  double precession;     ///< the angular speed of the pericentre, with its sign
  double shrinking;      ///< -(da / dt) / a
  double circularising;  ///< -(de / dt) / e
};
/// The rates that it would have with this size and shape.
MeanChange mean_change(const Hierarchy& pair, double a, shared::Ellipse ellipse, const Relativity& terms);
/// The angular speed of the pericentre, which softening turns too.
double precession_rate(const Hierarchy& pair, const Relativity& terms);
/// -(da / dt) / a, after Peters (1964).
double decay_rate(const Hierarchy& pair, const Relativity& terms);
/// The time until the pericentre has shrunk to the contact distance.
double lifetime(const Hierarchy& pair, const Relativity& terms);
/// Moves it on by `duration`. It shrinks no further than to contact.
void advance_orbit(Hierarchy& pair, double duration, const Relativity& terms);

}  // namespace tucana
