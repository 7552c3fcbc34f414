#include "analysis/potentials.hpp"

#include <algorithm>
#include <utility>

#include "analysis/parallel_for.hpp"
#include "core/moments.hpp"
#include "core/shells.hpp"

namespace tucana {
namespace {

/// Fewer sources are summed sooner than the bodies are handed to a device.
constexpr std::size_t least_device_sources = 32;

double inverse_distance(Vec3 a, Vec3 b, double softening) {
  return 1 / std::sqrt(dot(a - b, a - b) + softening * softening);
}

std::vector<double> sum_on_host(std::span<const Body> bodies, std::span<const std::size_t> sources, double G,
                                double softening) {
  const std::vector<Body> chosen = select(bodies, sources);
  std::vector<double> potential(bodies.size());
  parallel_for(bodies.size(), [&](std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (sources[k] != i)
        sum += chosen[k].mass * inverse_distance(bodies[i].position, chosen[k].position, softening);
    }
    potential[i] = -G * sum;
  });
  return potential;
}

/// The other bodies go without mass, and so are no sources.
std::vector<double> sum_on_device(std::span<const Body> bodies, std::span<const std::size_t> sources,
                                  const Units& units, const DeviceSum& sum) {
  StarTable stars{.units = units};
  for (const Body& body : bodies) stars.add(0, body.position, {});
  for (const std::size_t i : sources) stars.mass[i] = bodies[i].mass;
  return sum(stars);
}

}  // namespace

std::vector<double> body_potentials(const StarTable& stars, const Cluster& cluster,
                                    std::span<const double> star_potential, double softening) {
  const double G = stars.units.gravitational_constant();
  const Multiples& multiples = cluster.multiples;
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
      phi += 2 * G * stars.mass[k] * inverse_distance(stars.position[i], stars.position[k], softening);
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
  constexpr double tolerance = 1e-11;
  const auto column = std::ranges::find(stars.extra, "Potential", &Column::name);
  const auto* stored =
      column == stars.extra.end() ? nullptr : std::get_if<std::vector<double>>(&column->values);
  if (stored == nullptr) return {};
  for (std::size_t i = 0; i < stars.size(); i += 1 + stars.size() / samples) {
    double sum = 0;
    for (std::size_t k = 0; k < stars.size(); ++k) {
      if (k != i && stars.mass[k] > 0)
        sum += stars.mass[k] * inverse_distance(stars.position[i], stars.position[k], softening);
    }
    const double depth = stars.units.gravitational_constant() * sum;
    if (!(std::abs((*stored)[i] + depth) <= tolerance * depth)) return {};
  }
  return *stored;
}

}  // namespace tucana
