#include "models/model.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/errors.hpp"
#include "core/lagrangian.hpp"
#include "core/moments.hpp"
#include "models/binaries.hpp"
#include "models/mass_function.hpp"
#include "models/placement.hpp"
#include "models/sampled_energy.hpp"
#include "models/sphere.hpp"
#include "physics/stellar/type.hpp"

// A "body" is a single star, the centre of mass of a multiple system, or the black hole.

namespace tucana {
namespace {

double total(const std::vector<double>& mass) { return std::accumulate(mass.begin(), mass.end(), 0.0); }

/// Draws stars for as long as each brings their sum closer to `wanted`.
std::vector<double> draw_up_to(double wanted, const MassFunction& imf, Random& random) {
  std::vector<double> mass;
  for (double sum = 0;; sum += mass.back()) {
    const double m = imf.draw(random);
    if (sum + m / 2 > wanted) return mass;
    if (mass.size() == most_model_stars) {
      throw InputError("--mass: {:g}Msun takes more than {} stars, the most in a model", wanted, mass.size());
    }
    mass.push_back(m);
  }
}

/// The masses of the main population's stars, in the model's units.
std::vector<double> star_masses(const ModelSettings& settings) {
  const double henon_total = 1 - settings.black_hole_mass();
  std::vector<double> mass(settings.n);
  if (settings.imf == Imf::equal) {
    std::ranges::fill(mass, settings.mass.value_or(henon_total) / static_cast<double>(settings.n));
    return mass;
  }
  const MassFunction imf(settings.imf_slopes(), settings.solar_masses());
  Random random(settings.seed, Random::Stream::masses);
  if (settings.mass) return draw_up_to(*settings.mass, imf, random);
  for (double& m : mass) m = imf.draw(random);
  if (!settings.is_physical()) {
    const double factor = henon_total / total(mass);
    for (double& m : mass) m *= factor;
  }
  return mass;
}

std::vector<std::vector<double>> population_masses(const ModelSettings& settings) {
  Random random(settings.seed, Random::Stream::population_masses);
  std::vector<std::vector<double>> masses;
  for (const Population& population : settings.populations) {
    const MassFunction function({{population.alpha}}, population.masses);
    for (double& m : masses.emplace_back(population.n)) m = function.draw(random);
  }
  return masses;
}

std::vector<double> body_masses(const StellarSystems& systems) {
  std::vector<double> mass;
  mass.reserve(systems.multiples.size() + systems.singles.size());
  for (const StellarSystem& system : systems.multiples) mass.push_back(total(system.mass));
  mass.insert(mass.end(), systems.singles.begin(), systems.singles.end());
  if (mass.size() < 2)
    throw InputError("a model needs at least two single stars or pairs, not {}", mass.size());
  return mass;
}

/// The radius that --roche-filling or --half-mass-filling gives to a cluster of this mass.
double filled_radius(const ModelSettings& settings, double mass) {
  const char* const option = settings.roche_filling ? "--roche-filling" : "--half-mass-filling";
  if (!settings.tidal_radius_of_sun)
    throw InputError("{} needs the cluster's orbit: give --field, --position and --velocity", option);
  if (!std::isfinite(*settings.tidal_radius_of_sun))
    throw InputError("{}: at this place and speed the field does not pull a cluster apart", option);
  return settings.roche_filling.value_or(settings.half_mass_filling.value_or(0)) *
         *settings.tidal_radius_of_sun * std::cbrt(mass);
}

/// The binaries' axes depend on the half-mass radius. If the tide sets the size, this fills in an estimate.
ModelSettings with_half_mass_radius(ModelSettings settings, double mass) {
  if (!settings.is_sized_by_tide() || !settings.has_binaries()) return settings;
  double radius = filled_radius(settings, mass);
  if (settings.roche_filling) {
    const auto sphere = make_sphere(settings, 0);
    radius *= sphere->radius(0.5) / sphere->radius(1);
  }
  settings.half_mass_radius = radius;
  check_binary_axes(settings);
  return settings;
}

/// The factor that brings a physical model from the units of its sphere to parsecs.
double stretch_of(const Placement& placement, const ModelSettings& settings) {
  const double mass = total(placement.bodies.mass) + settings.black_hole_mass();
  if (settings.roche_filling) return filled_radius(settings, mass) / placement.edge;
  return (settings.half_mass_radius ? *settings.half_mass_radius : filled_radius(settings, mass)) /
         lagrangian_radii(placement.bodies.bodies(), {}, std::array{0.5}).front();
}

/// Radial orbits make a cluster turn into a bar if 2 K_r / K_t is above about 1.7 (Polyachenko & Shukhman
/// 1981).
void warn_of_radial_orbits(const StarTable& bodies, const Notify& notify) {
  double radial = 0, all = 0;
  for (const auto& [m, x, v] : bodies.bodies()) {
    radial += m * dot(x, v) * dot(x, v) / dot(x, x);
    all += m * dot(v, v);
  }
  if (const double ratio = 2 * radial / (all - radial); ratio > 1.7)
    notify(fmt::format("note: 2 K_r / K_t is {:.2f}; above about 1.7, radial orbits are unstable", ratio));
}

double measure_potential_energy(const StarTable& bodies, const ModelSettings& settings,
                                const PotentialSum& potentials, const Notify& notify) {
  const std::size_t n = bodies.size();
  if (n > exact_scaling_limit) {
    if (settings.scaling == Scaling::automatic) {
      constexpr std::size_t targets = 2048;
      Random random(settings.seed, Random::Stream::energy_sample);
      const auto [U, error] = sample_potential_energy(bodies, targets, potentials, random);
      notify(fmt::format(
          "scaled by a sampled potential energy, good to about {:.0e}; --scaling exact sums all pairs",
          error / -U));
      return U;
    }
    notify(
        fmt::format("summing all {:.1e} pairs in double precision to scale the model; on a CPU this is slow",
                    std::pow(n, 2) / 2));
  }
  return potential_energy(bodies, potentials(bodies, n));
}

/// Adds the stars of a system whose centre of mass is `body`.
void add_system(StarTable& stars, const StellarSystem& system, Body body) {
  std::vector<Body> members(system.mass.size());
  for (std::size_t k = members.size() - 1; k > 0; --k) {
    const double m = system.mass[k];
    const double inner =
        std::accumulate(system.mass.begin(), system.mass.begin() + static_cast<std::ptrdiff_t>(k), 0.0);
    const auto [M, X, V] = body;
    const auto [x, v] = system.orbits[k - 1];
    members[k] = {m, X + inner / M * x, V + inner / M * v};
    body = {inner, X - m / M * x, V - m / M * v};
  }
  members[0] = body;
  for (const auto& [m, x, v] : members) stars.add(m, x, v);
}

/// The first bodies become the stars of the multiple systems.
StarTable split_systems(const StarTable& bodies, const std::vector<StellarSystem>& multiples) {
  StarTable stars{.units = bodies.units};
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    if (k < multiples.size()) {
      add_system(stars, multiples[k], bodies.body(k));
    } else {
      stars.add(bodies.mass[k], bodies.position[k], bodies.velocity[k]);
    }
  }
  return stars;
}

Column population_column(std::size_t rows, const ModelSettings& settings) {
  std::vector<std::string> labels;
  for (const Population& population : settings.populations)
    labels.insert(labels.end(), population.n, population.name);
  if (settings.black_hole) labels.emplace_back("central");
  labels.insert(labels.begin(), rows - labels.size(), "main");
  return {"population", std::move(labels)};
}

/// Nothing if all are ordinary stars.
std::vector<double> stellar_types(std::size_t rows, const ModelSettings& settings) {
  constexpr double ordinary = number(stellar::Type::main_sequence);
  std::vector<double> types;
  for (const Population& population : settings.populations)
    types.insert(types.end(), population.n, static_cast<double>(population.type));
  if (settings.black_hole && settings.is_physical()) types.push_back(number(stellar::Type::black_hole));
  if (std::ranges::count(types, ordinary) == std::ssize(types)) return {};
  types.insert(types.begin(), rows - types.size(), ordinary);
  return types;
}

}  // namespace

StarTable make_model(const ModelSettings& settings, const PotentialSum& potentials, const Notify& notify) {
  check_model_settings(settings);
  const std::vector<double> star_mass = star_masses(settings);
  const std::vector<std::vector<double>> other_masses = population_masses(settings);
  const double black_hole = settings.black_hole_mass();
  double whole_mass = total(star_mass) + black_hole;
  for (const std::vector<double>& mass : other_masses) whole_mass += total(mass);
  const StellarSystems systems = form_systems(star_mass, with_half_mass_radius(settings, whole_mass));

  const std::vector<double> mass = body_masses(systems);
  Placement placement = place_bodies(mass, settings, black_hole / total(star_mass), other_masses);
  StarTable& bodies = placement.bodies;
  bodies.units = settings.units();
  if (settings.anisotropy_radius) warn_of_radial_orbits(bodies, notify);
  if (settings.is_physical()) {
    const double stretch = stretch_of(placement, settings);
    for (Vec3& x : bodies.position) x *= stretch;
  }
  if (black_hole > 0) bodies.add(black_hole, {}, moments(bodies).mean_velocity);

  // Hénon units have E = (1 - Q) U = -1/4.
  const double Q = settings.virial_ratio;
  const double drawn_U = measure_potential_energy(bodies, settings, potentials, notify);
  const double U = settings.is_physical() ? drawn_U : -1 / (4 * (1 - Q));
  const Moments drawn = moments(bodies);
  const double speed_up = std::sqrt(-Q * U / drawn.internal_kinetic);
  for (Vec3& x : bodies.position) x = drawn_U / U * (x - drawn.centre_of_mass);
  for (Vec3& v : bodies.velocity) v = Q == 0 ? Vec3{} : speed_up * (v - drawn.mean_velocity);

  StarTable stars = systems.multiples.empty() ? std::move(bodies) : split_systems(bodies, systems.multiples);
  if (!settings.populations.empty()) stars.extra.push_back(population_column(stars.size(), settings));
  stars.type = stellar_types(stars.size(), settings);
  return stars;
}

}  // namespace tucana
