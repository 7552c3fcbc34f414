#include "physics/snapshot.hpp"

#include "analysis/bound.hpp"

namespace tucana {

std::vector<Body> bound_bodies(const Snapshot& snapshot, const Cluster& cluster, double softening) {
  return bound_bodies(cluster, body_potentials(snapshot.stars, cluster, snapshot.potential, softening),
                      quick_potential(cluster, snapshot.stars.units, softening));
}

}  // namespace tucana
