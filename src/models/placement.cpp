#include "models/placement.hpp"

#include <numeric>

#include "core/moments.hpp"
#include "core/sorted_indices.hpp"
#include "models/fractal.hpp"
#include "models/segregation.hpp"
#include "models/sphere.hpp"

namespace tucana {
namespace {

void put_on_orbit(StarTable& bodies, std::size_t i, const RadiusAndSpeed& orbit, Random& random) {
  bodies.position[i] = orbit.radius * random.direction();
  bodies.velocity[i] = orbit.speed * random.direction();
}

/// After Baumgardt, De Marchi & Kroupa (2008): each body in turn takes one orbit from a share of all orbits,
/// sorted by energy, that equals its share of the mass. So the profile and the equilibrium are kept.
void place_by_energy(StarTable& bodies, const std::vector<std::size_t>& order, const Sphere& sphere,
                     Random& random) {
  std::vector<RadiusAndSpeed> orbits(4 * bodies.size());
  for (RadiusAndSpeed& orbit : orbits) orbit = sphere.draw(random);
  const auto by_energy = sorted_indices(orbits.size(), [&](std::size_t k) { return orbits[k].energy; });
  const double orbits_per_mass =
      static_cast<double>(orbits.size()) / std::accumulate(bodies.mass.begin(), bodies.mass.end(), 0.0);
  double placed = 0;
  for (const std::size_t i : order) {
    const auto rank =
        static_cast<std::size_t>((placed + random.uniform() * bodies.mass[i]) * orbits_per_mass);
    put_on_orbit(bodies, i, orbits[by_energy[std::min(rank, orbits.size() - 1)]], random);
    placed += bodies.mass[i];
  }
}

/// Stretches a fractal along the radius so that it follows the profile on average, and fills it outwards.
void place_in_fractal(StarTable& bodies, const std::vector<std::size_t>& order, double dimension,
                      const Sphere& sphere, Random& random) {
  const std::vector<FractalPoint> points = fractal_points(bodies.size(), dimension, random);
  const auto outwards =
      sorted_indices(points.size(), [&](std::size_t k) { return norm(points[k].position); });
  for (std::size_t k = 0; k < points.size(); ++k) {
    const auto [x, v] = points[outwards[k]];
    const double share = std::pow(norm(x), 3);
    bodies.position[order[k]] = sphere.radius(share) / norm(x) * x;
    bodies.velocity[order[k]] = sphere.rms_speed(share) * v;
  }
  // The clumps may all lie to one side of the sphere.
  const Vec3 centre = moments(bodies).centre_of_mass;
  for (Vec3& x : bodies.position) x -= centre;
}

/// A few far stars would pull the centre of mass well away from a Dehnen model's cusp. A star is as likely
/// on one side as on the other, so those beyond `radius` take the side that balances the rest.
void balance_halo(StarTable& bodies, double radius) {
  std::vector<std::size_t> halo;
  Vec3 moment;
  const auto moment_of = [&](std::size_t i) { return bodies.mass[i] * bodies.position[i]; };
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (norm(bodies.position[i]) > radius) {
      halo.push_back(i);
    } else {
      moment += moment_of(i);
    }
  }
  for (const std::size_t k : sorted_indices(halo.size(), [&](auto h) { return -norm(moment_of(halo[h])); })) {
    if (dot(moment, bodies.position[halo[k]]) > 0) bodies.position[halo[k]] *= -1;
    moment += moment_of(halo[k]);
  }
}

}  // namespace

StarTable place_bodies(const std::vector<double>& mass, const ModelSettings& settings, double black_hole) {
  StarTable bodies;
  for (const double m : mass) bodies.add(m, {}, {});
  const auto sphere = make_sphere(settings, black_hole);
  Random random(settings.seed, Random::Stream::sphere);
  const auto order = [&] {
    Random sorting(settings.seed, Random::Stream::segregation);
    return segregated_order(mass, settings.segregation.value_or(0), sorting);
  };

  if (settings.fractal_dimension) {
    place_in_fractal(bodies, order(), *settings.fractal_dimension, *sphere, random);
    return bodies;
  }
  if (settings.segregation.value_or(0) > 0) {
    place_by_energy(bodies, order(), *sphere, random);
  } else {
    for (std::size_t i = 0; i < bodies.size(); ++i) put_on_orbit(bodies, i, sphere->draw(random), random);
  }
  if (settings.profile == Profile::dehnen) balance_halo(bodies, sphere->radius(0.98));
  return bodies;
}

}  // namespace tucana
