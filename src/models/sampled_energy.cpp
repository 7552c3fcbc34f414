#include "models/sampled_energy.hpp"

#include <algorithm>
#include <utility>

#include "core/moments.hpp"
#include "core/place_order.hpp"
#include "core/shells.hpp"

namespace tucana {
namespace {

/// The potential at each star if all the others were smeared into shells about the origin.
std::vector<double> shell_potentials(const StarTable& stars) {
  std::vector<double> radii(stars.size());
  std::ranges::transform(stars.position, radii.begin(), norm);
  std::vector<double> potential = Shells(std::move(radii)).potentials(stars.mass);
  for (double& value : potential) value *= stars.units.gravitational_constant();
  return potential;
}

}  // namespace

// The shells give most of the energy for the price of a sort. The sample estimates the rest, with each star
// weighted by one over its chance of being picked (Horvitz & Thompson 1952).
Estimate sample_potential_energy(const StarTable& stars, std::size_t targets, const PotentialSum& potentials,
                                 Random& random) {
  const std::vector<double> smooth = shell_potentials(stars);
  const double smooth_energy = potential_energy(stars, smooth);
  const auto chance = [&](std::size_t i) {
    return std::min(1.0, static_cast<double>(targets) * stars.mass[i] * smooth[i] / (2 * smooth_energy));
  };

  // Picking at even intervals of the summed chance gives every clump its due share of the sample.
  std::vector<std::size_t> row = rows_by_place(stars.position);
  std::vector<std::size_t> picked;
  std::vector<std::size_t> others;
  double due = random.uniform();
  for (const std::size_t i : row) {
    due += chance(i);
    (due >= 1 ? picked : others).push_back(i);
    due -= std::floor(due);
  }
  row = picked;
  row.insert(row.end(), others.begin(), others.end());
  const std::vector<double> exact = potentials(select(stars, row), picked.size());

  // Only what differs between neighbouring picks is left to chance.
  double energy = smooth_energy;
  double variance = 0;
  double previous = 0;
  for (std::size_t k = 0; k < picked.size(); ++k) {
    const std::size_t i = picked[k];
    const double term = stars.mass[i] * (exact[k] - smooth[i]) / (2 * chance(i));
    energy += term;
    if (chance(i) < 1) variance += std::pow(term - std::exchange(previous, term), 2) / 2;
  }
  return {energy, std::sqrt(variance)};
}

}  // namespace tucana
