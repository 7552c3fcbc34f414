#include "analysis/core.hpp"

#include <numbers>
#include <vector>

#include "core/median.hpp"
#include "core/neighbour_tree.hpp"
#include "core/parallel_for.hpp"

namespace tucana {
namespace {

constexpr std::size_t neighbours = 6;
/// Bodies beyond this many times the median distance are left out. In a Plummer sphere they have less than
/// a thousandth of the central density.
constexpr double reach = 3;

/// The point with the least sum of distances, by Weiszfeld's iteration. No minority can pull it far, and
/// unlike the median by axes it turns with the frame.
Vec3 geometric_median(std::span<const Body> bodies) {
  constexpr int most_rounds = 100;
  constexpr double tolerance = 1e-3;
  Vec3 point = centre_of_mass(bodies).position;
  for (int round = 0; round < most_rounds; ++round) {
    Vec3 pull;
    double weight = 0;
    for (const Body& body : bodies) {
      const Vec3 r = body.position - point;
      const double closeness = r == Vec3{} ? 0 : 1 / norm(r);
      pull += closeness * r;
      weight += closeness;
    }
    if (norm(pull) <= tolerance * static_cast<double>(bodies.size())) break;
    point += pull / weight;
  }
  return point;
}

/// The density is the mass of the five nearest bodies over the sphere out to the sixth, or 0 if all coincide.
double local_density(const NeighbourTree& tree, std::span<const Body> bodies, Vec3 position) {
  const auto [index, distance] = tree.nearest<neighbours + 1>(position);
  double mass = 0;
  for (std::size_t k = 1; k < neighbours; ++k) mass += bodies[index[k]].mass;
  const double r = distance[neighbours];
  return r == 0 ? 0 : mass / (4 * std::numbers::pi / 3 * r * r * r);
}

}  // namespace

std::optional<Core> find_core(std::span<const Body> bodies, const Surroundings& surroundings) {
  if (bodies.size() <= neighbours) return {};
  Vec3 middle = geometric_median(bodies);
  std::vector<double> distance(bodies.size());
  std::ranges::transform(bodies, distance.begin(), [&](const Body& b) { return norm(b.position - middle); });
  const double limit = reach * median(distance);

  const NeighbourTree tree(bodies);
  std::vector<double> rho(bodies.size());
  parallel_for(bodies.size(), [&](std::size_t i) {
    if (distance[i] <= limit) rho[i] = local_density(tree, bodies, bodies[i].position);
  });
  if (!surroundings.tide.empty()) {
    const Body& densest = bodies[std::ranges::max_element(rho) - rho.begin()];
    const double radius =
        2 * surroundings.tidal_radius({centre_of_mass(bodies).mass, densest.position, densest.velocity});
    middle = densest.position;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (norm(bodies[i].position - middle) > radius) rho[i] = 0;
    }
  }

  double sum_rho = 0, sum_rho2 = 0;
  Vec3 sum_rho_x, sum_rho_v;
  // A remnant that a supernova has just kicked may still be in the core. It must not drag the core's
  // velocity.
  std::vector<Vec3> velocities(bodies.size());
  std::ranges::transform(bodies, velocities.begin(), &Body::velocity);
  const Vec3 usual = median(velocities);
  const double runaway_speed = 20 * median_distance(velocities, usual);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    sum_rho += rho[i];
    sum_rho2 += rho[i] * rho[i];
    sum_rho_x += rho[i] * (bodies[i].position - middle);
    sum_rho_v += rho[i] * (norm(bodies[i].velocity - usual) > runaway_speed ? usual : bodies[i].velocity);
  }
  if (!std::isnormal(sum_rho2)) return {};
  const Vec3 centre = middle + sum_rho_x / sum_rho;
  double sum_rho2_r2 = 0;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 r = bodies[i].position - centre;
    sum_rho2_r2 += rho[i] * rho[i] * dot(r, r);
  }
  return Core{.centre = centre,
              .velocity = sum_rho_v / sum_rho,
              .radius = std::sqrt(sum_rho2_r2 / sum_rho2),
              .density = sum_rho2 / sum_rho};
}

}  // namespace tucana
