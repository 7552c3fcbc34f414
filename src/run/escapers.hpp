#pragma once

#include <vector>

#include "engine/engine.hpp"
#include "run/physics.hpp"

namespace tucana {

/// A star, a pair or a multiple that leaves the cluster.
struct Escaper {
  std::vector<std::size_t> rows;  ///< among the stars that the run began with, in order of ID
  Body body;
  double a = 0, e = 0;  ///< of a pair
  /// In the stars' frame: kinetic, in the field, among its stars, and with all other stars.
  double energy = 0;
};

/// The bodies that are unbound and beyond the escape radius; never all of them. `stars` are those that the
/// run began with. Where nobody far out is fast enough, this takes a few passes over the sample.
std::vector<Escaper> find_escapers(const StarTable& stars, const Sample& sample,
                                   const PhysicsSettings& physics, double softening);

/// Bodies that leave together each count their energy with the others. This shares out the excess by mass, so
/// that the energies add up to what the stars have lost.
void share_energy(std::vector<Escaper>& escapers, double lost);

}  // namespace tucana
