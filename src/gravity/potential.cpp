#include "gravity/potential.hpp"

#include <algorithm>
#include <numeric>

#include "gravity/direct_sum.hpp"

namespace tucana {
namespace {

/// All rows, with the tracers last; and how many come before them.
std::pair<std::vector<std::size_t>, std::size_t> sources_first(const StarTable& stars) {
  std::vector<std::size_t> rows(stars.size());
  std::iota(rows.begin(), rows.end(), 0);
  const auto has_mass = [&stars](std::size_t i) { return stars.mass[i] > 0; };
  const std::size_t sources = std::stable_partition(rows.begin(), rows.end(), has_mass) - rows.begin();
  return {std::move(rows), sources};
}

}  // namespace

Potentials::Potentials(Device& device) : sum_(std::make_unique<DirectSum>(device, PairSum{.order = 0})) {}

Potentials::~Potentials() = default;

std::vector<double> Potentials::operator()(const StarTable& stars, double softening, std::size_t targets) {
  const double G = stars.units.gravitational_constant();
  const auto [rows, sources] = sources_first(stars);
  std::vector<shared::Body> bodies;
  bodies.reserve(rows.size());
  for (const std::size_t i : rows) {
    const Vec3 x = stars.position[i];
    bodies.push_back({.mass = G * stars.mass[i], .x = {x.x, x.y, x.z}});
  }
  sum_->load(bodies, sources);
  sum_->enqueue(sources == rows.size() ? targets : rows.size(), softening);
  const std::vector<Gravity> results = sum_->results();
  std::vector<double> potential(std::min(targets, rows.size()));
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (rows[k] < targets) potential[rows[k]] = results[k].potential;
  }
  return potential;
}

std::vector<double> potentials_on_host(const StarTable& stars, double softening) {
  const double G = stars.units.gravitational_constant();
  std::vector<double> potential(stars.size());
  const auto [rows, sources] = sources_first(stars);
  for (std::size_t place = 0; place < rows.size(); ++place) {
    const std::size_t i = rows[place];
    for (const std::size_t k : std::span(rows).first(std::min(place, sources))) {
      const Vec3 r = stars.position[k] - stars.position[i];
      const double per_mass = G / std::sqrt(dot(r, r) + softening * softening);
      potential[i] -= stars.mass[k] * per_mass;
      if (place < sources) potential[k] -= stars.mass[i] * per_mass;
    }
  }
  return potential;
}

}  // namespace tucana
