#include "io/checks.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/moments.hpp"
#include "core/sorted_indices.hpp"

namespace tucana {
namespace {

/// Bounds on K/|U|, which is 0.5 in equilibrium.
constexpr double almost_at_rest = 0.02;
constexpr double least_plausible = 0.1;
constexpr double most_plausible = 4;

}  // namespace

void refuse_coincident_stars(const Input& input) {
  const StarTable& stars = input.stars;
  // Stars at one point become neighbours, the massive ones first.
  const auto key = [&](std::size_t i) {
    const Vec3 x = stars.position[i];
    return std::tuple(x.x, x.y, x.z, stars.mass[i] == 0);
  };
  const std::vector<std::size_t> rows = sorted_indices(stars.size(), key);
  const auto pair = std::ranges::adjacent_find(rows, [&](std::size_t a, std::size_t b) {
    return stars.mass[a] > 0 && stars.position[a] == stars.position[b];
  });
  if (pair == rows.end()) return;
  const auto [first, second] = std::minmax(pair[0], pair[1]);
  input.fail(
      fmt::format("the stars on {} and {} are at the same point, so the force between them is infinite; "
                  "move or remove one, or give --softening",
                  input.place(first), input.place(second)));
}

std::optional<LikelyUnits> likely_units(const Input& input, const PotentialEnergy& potential_energy) {
  if (input.units_from != Input::UnitsFrom::assumption) return {};
  const double kinetic = moments(input.stars).internal_kinetic;
  if (kinetic == 0) return {};
  const double nbody_ratio = kinetic / std::abs(potential_energy());
  if (nbody_ratio >= almost_at_rest) return {};
  for (const char* name : {input.format == "petar" ? "Msun,pc,pc/Myr" : "Msun,pc,km/s", "kg,m,m/s"}) {
    const Units units = Units::parse(name);
    const double ratio = nbody_ratio / units.gravitational_constant();
    if (ratio >= least_plausible && ratio <= most_plausible) return LikelyUnits{units, ratio, nbody_ratio};
  }
  return {};
}

std::string describe(const LikelyUnits& likely) {
  return fmt::format(
      "it states no units. With G = 1 its stars are almost at rest (K/|U| = {:.2g}), but in {} they "
      "are near equilibrium (K/|U| = {:.2g}). Give --units {}, or --units nbody if G = 1 is meant",
      likely.nbody_virial_ratio, likely.units.name(), likely.virial_ratio, likely.units.name());
}

void refuse_doubtful_units(const Input& input, const PotentialEnergy& potential_energy) {
  if (const auto likely = likely_units(input, potential_energy)) input.fail(describe(*likely));
}

}  // namespace tucana
