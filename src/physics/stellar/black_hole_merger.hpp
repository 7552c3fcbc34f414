#pragma once

#include <cstdint>

#include "core/vec3.hpp"

// What two black holes leave, from fits to numerical relativity.
namespace tucana::stellar {

struct MergerFit {
  double mass_share;  ///< of the two masses
  double spin;
  double recoil_in_plane;  ///< km/s
  double recoil_along;     ///< the axis of the orbit, at most; it depends on the phase at which they merge
};

/// For the mass ratio q <= 1 and the spins of the heavier and the lighter hole. The orbit's axis is z.
MergerFit merger_fit(double q, Vec3 chi1, Vec3 chi2);

struct BlackHole {
  std::uint64_t id;
  double mass;
  double spin;  ///< from 0 to 1
};

struct MergedHole {
  double mass, spin;
  Vec3 recoil;  ///< in Rsun a year
};

/// Draws the directions of the spins and the phase from the seed and the IDs. `axis` is a unit vector.
MergedHole merge_black_holes(BlackHole one, BlackHole other, Vec3 axis, std::uint64_t seed);

}  // namespace tucana::stellar
