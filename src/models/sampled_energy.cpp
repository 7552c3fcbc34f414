#include "models/sampled_energy.hpp"

#include "core/moments.hpp"
#include "models/sorted_indices.hpp"

namespace tucana {
namespace {

/// The potential at each star if all the others were smeared into shells about the origin.
std::vector<double> shell_potentials(const Particles& stars, const std::vector<std::size_t>& outwards) {
  const double G = stars.units.gravitational_constant();
  std::vector<double> potential(stars.size());
  double inside = 0;
  for (const std::size_t i : outwards) {
    if (inside > 0) potential[i] = -G * inside / norm(stars.position[i]);
    inside += stars.mass[i];
  }
  double from_outside = 0;
  for (std::size_t k = outwards.size() - 1; k > 0; --k) {
    from_outside -= G * stars.mass[outwards[k]] / norm(stars.position[outwards[k]]);
    potential[outwards[k - 1]] += from_outside;
  }
  return potential;
}

}  // namespace

// The shells give nearly all of the energy for the price of a sort. The sample estimates the rest, with each
// star weighted by one over its chance of being picked (Horvitz & Thompson 1952).
Estimate sample_potential_energy(const Particles& stars, std::size_t targets, const PotentialSum& potentials,
                                 Random& random) {
  const auto outwards = sorted_indices(stars.size(), [&](std::size_t i) { return norm(stars.position[i]); });
  const std::vector<double> smooth = shell_potentials(stars, outwards);
  const double smooth_energy = potential_energy(stars, smooth);
  const auto chance = [&](std::size_t i) {
    return std::min(1.0, static_cast<double>(targets) * stars.mass[i] * smooth[i] / (2 * smooth_energy));
  };

  // Picking at even intervals of the summed chance spreads the sample over all radii.
  std::vector<std::size_t> picked;
  std::vector<std::size_t> others;
  double due = random.uniform();
  for (const std::size_t i : outwards) {
    due += chance(i);
    (due >= 1 ? picked : others).push_back(i);
    due -= std::floor(due);
  }
  Particles picked_first;
  picked_first.units = stars.units;
  for (const auto* part : {&picked, &others}) {
    for (const std::size_t i : *part) picked_first.add(stars.mass[i], stars.position[i], {});
  }

  const std::vector<double> exact = potentials(picked_first, picked.size());
  double energy = smooth_energy;
  double variance = 0;
  for (std::size_t k = 0; k < picked.size(); ++k) {
    const std::size_t i = picked[k];
    const double term = stars.mass[i] * (exact[k] - smooth[i]) / (2 * chance(i));
    energy += term;
    variance += (1 - chance(i)) * term * term;
  }
  return {energy, std::sqrt(variance)};
}

}  // namespace tucana
