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

// A "body" is a single star, a binary's centre of mass, or the black hole.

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

/// In the model's units.
std::vector<double> star_masses(const ModelSettings& settings) {
  const double henon_total = 1 - settings.black_hole_mass();
  std::vector<double> mass(settings.n);
  if (settings.imf == Imf::equal) {
    std::ranges::fill(mass, settings.mass.value_or(henon_total) / static_cast<double>(settings.n));
    return mass;
  }
  const MassFunction imf(settings.imf, settings.solar_masses());
  Random random(settings.seed, Random::Stream::masses);
  if (settings.mass) return draw_up_to(*settings.mass, imf, random);
  for (double& m : mass) m = imf.draw(random);
  if (!settings.is_physical()) {
    const double factor = henon_total / total(mass);
    for (double& m : mass) m *= factor;
  }
  return mass;
}

std::size_t count_pairs(std::size_t stars, double fraction) {
  const std::size_t pairs =
      std::min<std::size_t>(std::llround(fraction * static_cast<double>(stars) / 2), stars / 2);
  if (stars - pairs < 2)
    throw InputError("a model needs at least two single stars or pairs, not {}", stars - pairs);
  if (fraction > 0 && pairs == 0) {
    throw InputError("--binary-fraction: {} of {} stars is less than one pair", fraction, stars);
  }
  return pairs;
}

/// The masses are independent draws, so joining neighbours pairs them at random.
std::vector<double> body_masses(const std::vector<double>& star_mass, std::size_t pairs) {
  std::vector<double> mass(star_mass.size() - pairs);
  for (std::size_t k = 0; k < mass.size(); ++k) {
    mass[k] = k < pairs ? star_mass[2 * k] + star_mass[2 * k + 1] : star_mass[k + pairs];
  }
  return mass;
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

/// Each body of the first `pairs` becomes two stars in orbit about its place.
StarTable split_pairs(const StarTable& bodies, const std::vector<double>& star_mass, std::size_t pairs,
                      const ModelSettings& settings) {
  Random random(settings.seed, Random::Stream::binaries);
  const Range axes = settings.semi_major_axes();
  const double G = bodies.units.gravitational_constant();
  StarTable stars;
  stars.units = bodies.units;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    const double M = bodies.mass[k];
    const Vec3 X = bodies.position[k];
    const Vec3 V = bodies.velocity[k];
    if (k >= pairs) {
      stars.add(M, X, V);
      continue;
    }
    const double m1 = star_mass[2 * k];
    const double m2 = star_mass[2 * k + 1];
    const auto [x, v] = draw_binary_orbit(G * M, axes, settings.eccentricities(), random);
    stars.add(m1, X - m2 / M * x, V - m2 / M * v);
    stars.add(m2, X + m1 / M * x, V + m1 / M * v);
  }
  return stars;
}

}  // namespace

StarTable make_model(const ModelSettings& settings, const PotentialSum& potentials, const Notify& notify) {
  check_model_settings(settings);
  const std::vector<double> star_mass = star_masses(settings);
  const std::size_t pairs = count_pairs(star_mass.size(), settings.binary_fraction);
  const double black_hole = settings.black_hole_mass();

  StarTable bodies = place_bodies(body_masses(star_mass, pairs), settings, black_hole / total(star_mass));
  bodies.units = settings.units();
  if (settings.half_mass_radius) {
    const double stretch =
        *settings.half_mass_radius / lagrangian_radii(bodies.bodies(), {}, std::array{0.5}).front();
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

  if (pairs == 0) return bodies;
  return split_pairs(bodies, star_mass, pairs, settings);
}

}  // namespace tucana
