#include "models/placement.hpp"

#include <array>
#include <map>
#include <numeric>

#include "core/moments.hpp"
#include "core/sorted_indices.hpp"
#include "models/fractal.hpp"
#include "models/lowered_isothermal.hpp"
#include "models/segregation.hpp"
#include "models/sphere.hpp"

namespace tucana {
namespace {

void put_on_orbit(StarTable& bodies, std::size_t i, const RadiusAndSpeed& orbit, Random& random) {
  const Vec3 outward = random.direction();
  Vec3 heading = random.direction();
  if (const auto cosine = orbit.radial_share) {
    const Vec3 sideways = cross(outward, heading);
    heading = *cosine * outward + std::sqrt(std::max(0.0, 1 - *cosine * *cosine)) / norm(sideways) * sideways;
  }
  bodies.position[i] = orbit.radius * outward;
  bodies.velocity[i] = orbit.speed * heading;
}

double total(const std::vector<double>& mass) { return std::accumulate(mass.begin(), mass.end(), 0.0); }

/// After Baumgardt, De Marchi & Kroupa (2008): each body in turn takes one orbit from a share of all orbits,
/// sorted by energy, that equals its share of the mass. So the profile and the equilibrium are kept.
void place_by_energy(StarTable& bodies, const std::vector<std::size_t>& order, const Sphere& sphere,
                     Random& random) {
  std::vector<RadiusAndSpeed> orbits(4 * bodies.size());
  for (RadiusAndSpeed& orbit : orbits) orbit = sphere.draw(random);
  const auto by_energy = sorted_indices(orbits.size(), [&](std::size_t k) { return orbits[k].energy; });
  const double orbits_per_mass = static_cast<double>(orbits.size()) / total(bodies.mass);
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
                      const ProfileSphere& sphere, Random& random) {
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

LoweredIsothermal lowered_isothermal(const ModelSettings& settings) {
  return {settings.king_w0(), settings.truncation.value_or(1), settings.anisotropy_radius.value_or(HUGE_VAL)};
}

/// Sorts the bodies into classes of mass, each with the velocity scale s ~ (m / mean m)^-delta. Returns the
/// edge.
double place_by_mass_class(StarTable& bodies, const ModelSettings& settings, double delta, Random& random) {
  constexpr double most_classes = 16;
  const auto [lightest, heaviest] = std::ranges::minmax(bodies.mass);
  const double width = std::log(heaviest / lightest) / most_classes + 1e-9;
  std::map<int, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < bodies.size(); ++i)
    members[static_cast<int>(std::log(bodies.mass[i] / lightest) / width)].push_back(i);

  const double whole = total(bodies.mass), mean = whole / static_cast<double>(bodies.size());
  std::vector<MassClass> classes;
  for (const auto& [number, rows] : members) {
    const double mass = total(select<double>(bodies.mass, rows));
    classes.push_back({mass / whole, std::pow(mass / static_cast<double>(rows.size()) / mean, 2 * delta)});
  }
  const auto spheres = lowered_isothermal_spheres(lowered_isothermal(settings), classes);
  auto sphere = spheres.begin();
  for (const auto& [number, rows] : members) {
    for (const std::size_t i : rows) put_on_orbit(bodies, i, (*sphere)->draw(random), random);
    ++sphere;
  }
  return spheres.front()->radius(1);
}

/// Places the main population, and returns its edge.
double place_main(StarTable& bodies, const ModelSettings& settings, double black_hole,
                  const std::vector<OtherPopulation>& others) {
  Random random(settings.seed, Random::Stream::sphere);
  const auto order = [&] {
    Random sorting(settings.seed, Random::Stream::segregation);
    return segregated_order(bodies.mass, settings.segregation.value_or(0), sorting);
  };
  if (settings.equipartition) return place_by_mass_class(bodies, settings, *settings.equipartition, random);
  if (settings.fractal_dimension) {
    const auto sphere = make_sphere(settings, black_hole);
    place_in_fractal(bodies, order(), *settings.fractal_dimension, *sphere, random);
    return sphere->radius(1);
  }
  const std::unique_ptr<Sphere> sphere =
      settings.profile == Profile::king && settings.anisotropy_radius
          ? std::move(
                lowered_isothermal_spheres(lowered_isothermal(settings), std::array{MassClass{}}).front())
          : make_sphere(settings, black_hole, others);
  if (settings.segregation.value_or(0) > 0) {
    place_by_energy(bodies, order(), *sphere, random);
  } else {
    for (std::size_t i = 0; i < bodies.size(); ++i) put_on_orbit(bodies, i, sphere->draw(random), random);
  }
  if (settings.profile == Profile::dehnen) balance_halo(bodies, sphere->radius(0.98));
  return sphere->radius(1);
}

/// Reverses the azimuthal motion of this share of the retrograde bodies, which changes neither the density
/// nor the equilibrium (Lynden-Bell 1960). A negative share makes the cluster turn clockwise about z.
void add_rotation(StarTable& bodies, double share, Random& random) {
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const Vec3 azimuthal = cross({0, 0, 1}, bodies.position[i]);
    const double spin = dot(bodies.velocity[i], azimuthal);
    if (random.uniform() < std::abs(share) && spin * share < 0)
      bodies.velocity[i] -= 2 * spin / dot(azimuthal, azimuthal) * azimuthal;
  }
}

}  // namespace

Placement place_bodies(const std::vector<double>& mass, const ModelSettings& settings, double black_hole,
                       const std::vector<std::vector<double>>& others) {
  // The first entry is the main population, and all are measured by it.
  std::vector<OtherPopulation> all{{1, 1}};
  for (std::size_t k = 0; k < others.size(); ++k)
    all.push_back({total(others[k]) / total(mass), settings.populations[k].size});
  const auto seen_from = [&all](std::size_t own) {
    std::vector<OtherPopulation> rest;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (k != own) rest.push_back({all[k].mass / all[own].mass, all[k].size / all[own].size});
    }
    return rest;
  };

  Placement placement;
  StarTable& bodies = placement.bodies;
  for (const double m : mass) bodies.add(m, {}, {});
  placement.edge = place_main(bodies, settings, black_hole, seen_from(0));
  Random random(settings.seed, Random::Stream::population_orbits);
  for (std::size_t k = 1; k < all.size(); ++k) {
    const auto sphere = make_sphere(settings, black_hole / all[k].mass, seen_from(k));
    for (const double m : others[k - 1]) {
      RadiusAndSpeed orbit = sphere->draw(random);
      orbit.radius *= all[k].size;
      orbit.speed *= std::sqrt(all[k].mass / all[k].size);
      bodies.add(m, {}, {});
      put_on_orbit(bodies, bodies.size() - 1, orbit, random);
    }
  }
  if (settings.rotation) {
    Random turning(settings.seed, Random::Stream::rotation);
    add_rotation(bodies, *settings.rotation, turning);
  }
  return placement;
}

}  // namespace tucana
