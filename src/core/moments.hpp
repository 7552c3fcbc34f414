#pragma once

#include <span>

#include "core/star_table.hpp"

namespace tucana {

/// The sums over all stars that need no pairs, in the stars' own frame.
struct Moments {
  double mass = 0;
  Vec3 centre_of_mass;  ///< zero if there is no mass
  Vec3 mean_velocity;   ///< of the centre of mass
  Vec3 momentum;
  Vec3 angular_momentum;  ///< about the origin
  double kinetic = 0;
  double internal_kinetic = 0;  ///< about the centre of mass
};

Moments moments(const StarTable& stars);

/// The stars with mass, which are the sources of gravity.
std::size_t count_sources(const StarTable& stars);

/// The pairs in a full sum of forces or potentials, to which massless stars add nothing.
double pairs_among(const StarTable& stars, std::size_t targets);

/// The host sums this many before a device would be ready.
constexpr double most_host_pairs = 1e8;

/// Half the sum of mass times potential.
double potential_energy(const StarTable& stars, std::span<const double> potential);

}  // namespace tucana
