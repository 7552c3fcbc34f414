#pragma once

#include "core/field.hpp"
#include "core/star_table.hpp"

namespace tucana {

/// What an external field is to a cluster at the stars' time, which is the time 0 of both parts. Both are set
/// only where a table of tidal tensors acts on a cluster that also lies in a well.
struct Surroundings {
  Field tide;  ///< the cluster is on an orbit in it, which strips stars beyond the tidal radius
  Field well;  ///< the cluster lies around its centre, and it helps to hold the stars
  double G = 1;

  /// Infinite without a tide.
  double tidal_radius(Body cluster) const {
    cluster.mass *= G;
    return tide.tidal_radius(cluster);
  }
};

/// The field is a well if its centre lies within the stars' median radius, unless their own pull there is
/// under `least_share` of the field's. By default that excludes the debris of a cluster, strewn along its
/// orbit.
Surroundings surroundings_of(const StarTable& stars, const Field& field, double least_share = 0.01);

}  // namespace tucana
