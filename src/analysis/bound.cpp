#include "analysis/bound.hpp"

#include <algorithm>
#include <utility>

namespace tucana {
namespace {

/// At each body, from the stars of all other bodies.
std::vector<double> body_potentials(const Particles& stars, const Multiples& multiples,
                                    std::span<const double> star_potential, double softening) {
  const double G = stars.units.gravitational_constant();
  constexpr std::size_t none = Multiples::no_body;
  std::vector<double> potential(multiples.bodies.size());
  // The stars of each body that were met so far, as a chain.
  std::vector<std::size_t> latest(multiples.bodies.size(), none), earlier(stars.size(), none);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::size_t body = multiples.body_of_star[i];
    if (body == none) continue;
    double phi = star_potential[i];
    earlier[i] = std::exchange(latest[body], i);
    for (std::size_t k = earlier[i]; k != none; k = earlier[k]) {
      phi += 2 * G * stars.mass[k] / std::hypot(norm(stars.position[k] - stars.position[i]), softening);
    }
    potential[body] += stars.mass[i] / multiples.bodies[body].mass * phi;
  }
  return potential;
}

}  // namespace

std::vector<bool> find_bound(const Particles& stars, const Cluster& cluster,
                             std::span<const double> star_potential, double softening,
                             const PartialPotential& potential_from) {
  // Later, bodies only leave, so that the search cannot go round in a circle.
  constexpr int rounds_with_returns = 10;
  const std::vector<Body>& bodies = cluster.bodies();
  std::vector<double> phi = body_potentials(stars, cluster.multiples, star_potential, softening);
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
    if (round > 0 && leaving.empty() && returning.empty()) return bound;
    const std::vector<Body> kept = marked(bodies, bound);
    if (kept.size() < 2) return std::vector<bool>(bodies.size(), false);
    frame = centre_of_mass(kept).velocity;
    add_potential(leaving, -1);
    add_potential(returning, +1);
  }
}

PartialPotential potential_of_shells(const Cluster& cluster, double G, double softening) {
  std::vector<double> radius;
  for (const Body& body : cluster.bodies()) {
    radius.push_back(std::hypot(norm(body.position - cluster.core.centre), softening));
  }
  return [&cluster, G, radius = std::move(radius)](std::span<const std::size_t> sources) {
    const auto radius_of = [&](std::size_t i) { return radius[i]; };
    std::vector<std::size_t> shells(sources.begin(), sources.end());
    std::ranges::sort(shells, {}, radius_of);
    // Of the shells before each place, their mass; of those from it on, the sum of mass over radius.
    std::vector<double> inner(shells.size() + 1), outer(shells.size() + 1);
    for (std::size_t k = 0; k < shells.size(); ++k)
      inner[k + 1] = inner[k] + cluster.bodies()[shells[k]].mass;
    for (std::size_t k = shells.size(); k-- > 0;) {
      outer[k] = outer[k + 1] + cluster.bodies()[shells[k]].mass / radius[shells[k]];
    }
    std::vector<double> potential(radius.size());
    for (std::size_t i = 0; i < radius.size(); ++i) {
      const auto own = std::ranges::equal_range(shells, radius[i], {}, radius_of);
      const double mass = inner[own.begin() - shells.begin()];
      potential[i] = -G * ((mass > 0 ? mass / radius[i] : 0) + outer[own.end() - shells.begin()]);
    }
    return potential;
  };
}

std::vector<Body> marked(std::span<const Body> bodies, const std::vector<bool>& marks) {
  std::vector<Body> chosen;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (marks[i]) chosen.push_back(bodies[i]);
  }
  return chosen;
}

}  // namespace tucana
