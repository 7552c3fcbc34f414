#include "analysis/potentials.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "core/moments.hpp"
#include "core/parallel_for.hpp"
#include "core/shells.hpp"

namespace tucana {
namespace {

/// Fewer sources are summed sooner than the bodies are handed to a device.
constexpr std::size_t least_device_sources = 32;

std::vector<double> sum_on_host(std::span<const Body> bodies, std::span<const std::size_t> sources, double G,
                                double softening) {
  const std::vector<Body> chosen = select(bodies, sources);
  std::vector<std::size_t> own(bodies.size(), Multiples::no_body);
  for (std::size_t k = 0; k < sources.size(); ++k) own[sources[k]] = k;
  std::vector<double> potential(bodies.size());
  parallel_for(bodies.size(), [&](std::size_t i) {
    potential[i] = G * potential_at(bodies[i].position, chosen, softening, own[i]);
  });
  return potential;
}

/// The device gets all bodies, but only the sources with their masses.
std::vector<double> sum_on_device(std::span<const Body> bodies, std::span<const std::size_t> sources,
                                  const Units& units, const DeviceSum& sum) {
  StarTable stars{.units = units};
  for (const Body& body : bodies) stars.add(0, body.position, {});
  for (const std::size_t i : sources) stars.mass[i] = bodies[i].mass;
  return sum(stars);
}

}  // namespace

double potential_at(Vec3 x, std::span<const Body> sources, double softening, std::size_t own) {
  double sum = 0;
  for (std::size_t k = 0; k < sources.size(); ++k) {
    const Vec3 r = sources[k].position - x;
    if (k != own && sources[k].mass > 0)
      sum -= sources[k].mass / std::sqrt(dot(r, r) + softening * softening);
  }
  return sum;
}

std::vector<double> body_potentials(const StarTable& stars, const Cluster& cluster,
                                    std::span<const double> star_potential, double softening) {
  const double G = stars.units.gravitational_constant();
  const Multiples& multiples = cluster.multiples;
  constexpr std::size_t none = Multiples::no_body;
  std::vector<double> potential(multiples.bodies.size());
  // `latest` and `earlier` chain together the stars of each body that have been met so far.
  std::vector<std::size_t> latest(multiples.bodies.size(), none), earlier(stars.size(), none);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::size_t body = multiples.body_of_star[i];
    if (body == none) continue;
    double phi = star_potential[i];
    earlier[i] = std::exchange(latest[body], i);
    for (std::size_t k = earlier[i]; k != none; k = earlier[k]) {
      phi -= 2 * G * potential_at(stars.position[i], std::array{stars.body(k)}, softening);
    }
    potential[body] += stars.mass[i] / multiples.bodies[body].mass * phi;
  }
  return potential;
}

PartialPotential potential_of_points(const Cluster& cluster, const Units& units, double softening,
                                     DeviceSum sum) {
  return [&cluster, units, softening, sum = std::move(sum),
          pairs_so_far = 0.0](std::span<const std::size_t> sources) mutable {
    const std::vector<Body>& bodies = cluster.bodies();
    const auto n = static_cast<double>(bodies.size());
    pairs_so_far += n * static_cast<double>(sources.size());
    return std::min(n * n, pairs_so_far) <= most_host_pairs || sources.size() < least_device_sources
               ? sum_on_host(bodies, sources, units.gravitational_constant(), softening)
               : sum_on_device(bodies, sources, units, sum);
  };
}

PartialPotential potential_of_shells(const Cluster& cluster, const Units& units, double softening) {
  std::vector<double> radius;
  for (const Body& body : cluster.bodies()) {
    radius.push_back(std::hypot(norm(body.position - cluster.core.centre), softening));
  }
  return [&cluster, G = units.gravitational_constant(),
          shells = Shells(std::move(radius))](std::span<const std::size_t> sources) {
    std::vector<double> masses(cluster.bodies().size());
    for (const std::size_t i : sources) masses[i] = G * cluster.bodies()[i].mass;
    return shells.potentials(masses);
  };
}

PartialPotential quick_potential(const Cluster& cluster, const Units& units, double softening) {
  constexpr std::size_t most_points = 2048;
  static_assert(most_points * most_points <= most_host_pairs);
  return cluster.bodies().size() <= most_points ? potential_of_points(cluster, units, softening, {})
                                                : potential_of_shells(cluster, units, softening);
}

std::span<const double> stored_potential(const StarTable& stars, double softening) {
  constexpr std::size_t samples = 16;
  // The run may have summed a large set by the tree.
  const double tolerance = stars.size() < 20'000 ? 1e-11 : 1e-5;
  const auto column = std::ranges::find(stars.extra, "Potential", &Column::name);
  const auto* stored =
      column == stars.extra.end() ? nullptr : std::get_if<std::vector<double>>(&column->values);
  if (stored == nullptr) return {};
  const std::vector<Body> bodies = stars.bodies();
  for (std::size_t i = 0; i < stars.size(); i += 1 + stars.size() / samples) {
    const double depth =
        -stars.units.gravitational_constant() * potential_at(stars.position[i], bodies, softening, i);
    if (!(std::abs((*stored)[i] + depth) <= tolerance * depth)) return {};
  }
  return *stored;
}

}  // namespace tucana
