#include "run/structure_columns.hpp"

#include <array>

#include "analysis/bound.hpp"
#include "analysis/lagrangian.hpp"

namespace tucana {

std::string structure_columns(const Particles& stars, const Sample& sample, double softening) {
  const Particles now{
      .units = stars.units, .mass = stars.mass, .position = sample.position, .velocity = sample.velocity};
  const Cluster cluster = find_cluster(now, softening);
  const Core& core = cluster.core;
  std::string cells = fmt::format("{:.8g},{:.8g}", core.radius, core.density);
  constexpr std::array fractions{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9};
  for (const double radius : lagrangian_radii(cluster.bodies(), core.centre, fractions)) {
    cells += fmt::format(",{:.8g}", radius);
  }
  const std::vector<Body> bound =
      bound_bodies(cluster, body_potentials(now, cluster, sample.potential, softening),
                   quick_potential(cluster, now.units, softening));
  const Census census = cluster.multiples.census();
  return fmt::format("{},{:.8g},{},{},{:.6g},{},{},{}", cells, centre_of_mass(bound).mass, census.binaries,
                     census.hard_binaries, census.hardest, core.centre.x, core.centre.y, core.centre.z);
}

}  // namespace tucana
