#pragma once

#include "core/body.hpp"
#include "core/units.hpp"

/// The sky as it is seen from the Sun, and astropy's default Galactocentric frame (its parameters "v4.0").
/// There the Sun lies at x = -8122 pc and 20.8 pc above the plane, and the disc turns clockwise about z.
namespace tucana {

/// A star's place and motion in the ICRS.
struct SkyPlace {
  double ra = 0, dec = 0;      ///< in degrees
  double distance = 0;         ///< in the stars' unit of length
  double pmra = 0, pmdec = 0;  ///< in mas/yr; the first includes cos(dec)
  double radial_velocity = 0;  ///< in the stars' unit of speed
};

/// The body, without mass, in the Galactocentric frame. `units` are physical.
Body from_sky(const SkyPlace& place, const Units& units);

/// The inverse of `from_sky`. The right ascension is from 0 to 360.
SkyPlace on_sky(const Body& body, const Units& units);

}  // namespace tucana
