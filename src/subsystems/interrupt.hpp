#pragma once

#include <algorithm>
#include <vector>

#include "subsystems/subsystem.hpp"

namespace tucana {

/// A star or a subsystem, at its centre of mass.
struct Node {
  Subsystem subsystem;
  Vec3 position, velocity;  ///< relative to the neighbourhood's origin
  bool concerned = false;   ///< the interrupt is about it
  bool passive = false;     ///< it only acts on the others
  bool changed = false;
  bool paired = false;  ///< bound to the node next to it

  Placed placed() const { return {&subsystem.hierarchy, position, velocity, subsystem.is_perturbed()}; }
};

/// Some stars and all that is near them, at one time. Every subsystem that is not passive has caught up.
struct Neighbourhood {
  Instant now;
  double longest_step = 0;
  Vec3 origin;
  std::vector<Node> nodes;
  std::size_t all_stars = 0;  ///< that are still in the system
  bool may_merge = false;
  std::span<const int> leaving;  ///< stars that are to be taken away, in rising order

  /// All nodes but those at these places.
  std::vector<Placed> all_but(const std::vector<std::size_t>& places) const {
    std::vector<Placed> others;
    others.reserve(nodes.size());
    for (std::size_t k = 0; k < nodes.size(); ++k) {
      if (std::ranges::count(places, k) == 0) others.push_back(nodes[k].placed());
    }
    return others;
  }
};

/// The clock need not resolve the last stretch of this length before a merger.
inline double unresolved_time(const Neighbourhood& neighbourhood) {
  return 0x1p-40 * neighbourhood.longest_step;
}

/// Two stars that are bound to each other, and no more than mildly disturbed.
struct BoundPair {
  Member first, second;
  double a = 0, e = 0;
};

/// For a hierarchy of two stars. They have their masses and indices, and no places.
inline BoundPair bound_pair_of(const Hierarchy& pair) {
  const auto star = [&pair](int side) { return Member{{pair.parts[side].mass}, pair.parts[side].star}; };
  return {star(0), star(1), pair.orbit.a, pair.orbit.eccentricity()};
}

struct Merger {
  std::array<Member, 2> stars;  ///< the heavier first
  Member product;               ///< which has its row
  double a = 0, e = 0;          ///< of their last orbit
  double energy = 0;            ///< that is lost within the neighbourhood
};

struct InterruptResult {
  std::vector<Merger> mergers;
  std::vector<int> gone;            ///< the stars that were absorbed or taken away
  Loss loss;                        ///< of those that were taken away
  std::vector<BoundPair> binaries;  ///< near the concerned nodes
  double pair_forces = 0;           ///< spent on looking ahead
};

/// After break_up(), forms what subsystems it can of the concerned nodes and those next to them. Nodes that
/// it makes are marked as changed.
InterruptResult interrupt(Neighbourhood& neighbourhood, const SubsystemRules& rules);

}  // namespace tucana
