#pragma once

#include "core/body.hpp"

namespace tucana {

/// The elements of a Kepler orbit, with angles in radians from the x-y plane and the x axis. A hyperbola has
/// a < 0.
struct Elements {
  double a = 0, e = 0;
  double inclination = 0, node = 0, pericentre = 0;  ///< i, the longitude Omega and the argument omega
  double true_anomaly = 0;
};

/// Returns the position and velocity relative to the primary, where `mu` is G times the mass of both. Throws
/// InputError if the elements are those of no orbit.
Body from_elements(const Elements& elements, double mu);

/// An angle that the orbit does not define, such as the node of one in the x-y plane, is 0.
Elements to_elements(Vec3 r, Vec3 v, double mu);

}  // namespace tucana
