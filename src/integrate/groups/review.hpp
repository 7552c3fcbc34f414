#pragma once

#include <vector>

#include "integrate/groups/group.hpp"

namespace tucana {

/// A star or a group, at its centre of mass.
struct Actor {
  Group group;
  Vec3 position, velocity;  ///< relative to the scene's origin
  bool concerned = false;   ///< the review is about it
  bool passive = false;     ///< it only acts on the others
  bool changed = false;
  bool paired = false;  ///< bound to the actor next to it

  Placed placed() const { return {&group.hierarchy, position, velocity}; }
};

/// Some stars and all that is near them, at one time. Every group that is not passive has caught up.
struct Scene {
  Instant now;
  double era = 0;
  Vec3 origin;
  std::vector<Actor> actors;
};

/// Two stars that are bound to each other, and no more than mildly disturbed.
struct BoundPair {
  Member first, second;
  double a = 0, e = 0;
};

struct Findings {
  std::vector<BoundPair> binaries;  ///< near the concerned actors
  double pair_forces = 0;           ///< spent on looking ahead
};

/// Dissolves the concerned groups that are due or disturbed, then forms what groups it can of the concerned
/// actors and those next to them. Actors that it makes are marked as changed.
Findings review(Scene& scene, const GroupRules& rules);

}  // namespace tucana
