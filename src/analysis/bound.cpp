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

}  // namespace

std::vector<Body> bound_bodies(const Cluster& cluster, std::vector<double> phi,
                               const PartialPotential& potential_from) {
  // Later, bodies only leave, so that the search cannot go round in a circle.
  constexpr int rounds_with_returns = 100;
  const std::vector<Body>& bodies = cluster.bodies();
  const auto add_potential = [&](std::span<const std::size_t> sources, double sign) {
    if (sources.empty()) return;
    const std::vector<double> part = potential_from(sources);
    for (std::size_t i = 0; i < phi.size(); ++i) phi[i] += sign * part[i];
  };

  std::vector<bool> bound(bodies.size(), true);
  Vec3 frame = cluster.core.velocity;
  for (int round = 0;; ++round) {
    std::vector<std::size_t> leaving, returning;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 v = bodies[i].velocity - frame;
      const bool negative = dot(v, v) / 2 + phi[i] < 0;
      if (negative == bound[i] || (negative && round > rounds_with_returns)) continue;
      bound[i] = negative;
      (negative ? returning : leaving).push_back(i);
    }
    std::vector<Body> kept = marked(bodies, bound);
    if (kept.size() < 2) return {};
    if (round > 0 && leaving.empty() && returning.empty()) return kept;
    frame = centre_of_mass(kept).velocity;
    add_potential(leaving, -1);
    add_potential(returning, +1);
  }
}

}  // namespace tucana
