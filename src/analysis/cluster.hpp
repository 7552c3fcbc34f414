#pragma once

#include <vector>

#include "analysis/core.hpp"
#include "analysis/multiples.hpp"
#include "analysis/surroundings.hpp"

namespace tucana {

/// The bodies and the core of a snapshot, from which every measurement starts. docs/analysis.md has the
/// definitions.
struct Cluster {
  Multiples multiples;
  /// False for a few-body system. Then `core` is the centre of mass, with the velocity of the heaviest body
  /// and neither radius nor density, and the bodies of `multiples` are the single stars.
  bool has_core = false;
  Core core;
  Surroundings surroundings;

  /// Whether the cluster may have tidal tails, which then do not count in its radii and profiles.
  bool sheds_tails() const { return has_core && !surroundings.tide.empty(); }
  const std::vector<Body>& bodies() const { return multiples.bodies; }
};

/// The field is taken at the stars' time. This takes a few microseconds a star, and sums no pairs.
Cluster find_cluster(const StarTable& stars, double softening = 0, const Field& field = {});

}  // namespace tucana
