#include "gravity/potential.hpp"

#include <algorithm>
#include <numeric>

#include "gravity/direct_sum.hpp"

namespace tucana {

Potentials::Potentials(Device& device) : sum_(std::make_unique<DirectSum>(device, PairSum{.order = 0})) {}

Potentials::~Potentials() = default;

std::vector<double> Potentials::operator()(const Particles& stars, double softening, std::size_t targets) {
  const double G = stars.units.gravitational_constant();
  // Tracers go last, where they are no sources.
  std::vector<std::size_t> rows(stars.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto tracers =
      std::stable_partition(rows.begin(), rows.end(), [&stars](std::size_t i) { return stars.mass[i] > 0; });
  std::vector<shared::Body> bodies;
  bodies.reserve(rows.size());
  for (const std::size_t i : rows) {
    const Vec3 x = stars.position[i];
    bodies.push_back({.mass = G * stars.mass[i], .x = {x.x, x.y, x.z}});
  }
  sum_->load(bodies, tracers - rows.begin());
  sum_->enqueue(tracers == rows.end() ? targets : rows.size(), softening);
  const std::vector<Gravity> results = sum_->results();
  std::vector<double> potential(std::min(targets, rows.size()));
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (rows[k] < targets) potential[rows[k]] = results[k].potential;
  }
  return potential;
}

std::vector<double> potentials_on_host(const Particles& stars, double softening) {
  const double G = stars.units.gravitational_constant();
  std::vector<double> potential(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (stars.mass[i] == 0) continue;
    for (std::size_t k = 0; k < stars.size(); ++k) {
      if (k >= i && stars.mass[k] > 0) continue;  // each pair once
      const Vec3 r = stars.position[k] - stars.position[i];
      const double per_mass = G / std::sqrt(dot(r, r) + softening * softening);
      if (stars.mass[k] > 0) potential[i] -= stars.mass[k] * per_mass;
      potential[k] -= stars.mass[i] * per_mass;
    }
  }
  return potential;
}

}  // namespace tucana
