#include "analysis/bound.hpp"

namespace tucana {
namespace {

std::vector<Body> marked(std::span<const Body> bodies, const std::vector<bool>& marks) {
  std::vector<Body> chosen;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (marks[i]) chosen.push_back(bodies[i]);
  }
  return chosen;
}

/// `frame` is the first guess at their velocity.
std::vector<Body> iterate(const Cluster& cluster, Vec3 frame, std::vector<double> phi,
                          const PartialPotential& potential_from) {
  // Later, bodies only leave, so that the search cannot go round in a circle.
  constexpr int rounds_with_returns = 100;
  const auto add_potential = [&](std::span<const std::size_t> sources, double sign) {
    if (sources.empty()) return;
    const std::vector<double> part = potential_from(sources);
    for (std::size_t i = 0; i < phi.size(); ++i) phi[i] += sign * part[i];
  };

  const std::vector<Body>& bodies = cluster.bodies();
  const Surroundings& surroundings = cluster.surroundings;
  const Vec3 centre = cluster.core.centre;
  for (std::size_t i = 0; i < phi.size(); ++i) phi[i] -= surroundings.well.depth(bodies[i].position);
  double reach = surroundings.tidal_radius({centre_of_mass(bodies).mass, centre, frame});
  std::vector<bool> bound(bodies.size(), true);
  for (int round = 0;; ++round) {
    std::vector<std::size_t> leaving, returning;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 v = bodies[i].velocity - frame;
      const bool negative = dot(v, v) / 2 + phi[i] < 0 && norm(bodies[i].position - centre) <= reach;
      if (negative == bound[i] || (negative && round > rounds_with_returns)) continue;
      bound[i] = negative;
      (negative ? returning : leaving).push_back(i);
    }
    std::vector<Body> kept = marked(bodies, bound);
    if (kept.size() < 2) return {};
    if (round > 0 && leaving.empty() && returning.empty()) return kept;
    frame = centre_of_mass(kept).velocity;
    reach = tidal_radius(cluster, kept);
    add_potential(leaving, -1);
    add_potential(returning, +1);
  }
}

}  // namespace

std::vector<Body> bound_bodies(const Cluster& cluster, const std::vector<double>& phi,
                               const PartialPotential& potential_from) {
  std::vector<Body> bound = iterate(cluster, cluster.core.velocity, phi, potential_from);
  if (cluster.has_core) return bound;
  // Among a few bodies the heaviest is a good guess after an escape, but not during a close passage.
  std::vector<Body> other = iterate(cluster, centre_of_mass(cluster.bodies()).velocity, phi, potential_from);
  return centre_of_mass(other).mass > centre_of_mass(bound).mass ? other : bound;
}

double tidal_radius(const Cluster& cluster, std::span<const Body> bound) {
  const Body whole = centre_of_mass(bound);
  return cluster.surroundings.tidal_radius({whole.mass, cluster.core.centre, whole.velocity});
}

}  // namespace tucana
