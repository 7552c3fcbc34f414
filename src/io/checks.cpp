#include "io/checks.hpp"

#include <algorithm>
#include <tuple>

#include "core/coincident_stars.hpp"
#include "core/errors.hpp"
#include "core/moments.hpp"
#include "core/sorted_indices.hpp"
#include "core/text.hpp"

namespace tucana {
namespace {

/// Bounds on K/|U|, which is 0.5 in equilibrium.
struct VirialRange {
  double least, most;

  bool has(double ratio) const { return ratio >= least && ratio <= most; }
};

/// With G = 1, a ratio in this range raises no doubt.
constexpr VirialRange unremarkable{0.02, 4};
/// Other units fit if they give a ratio in one of these. The rarer the units and the fewer the stars, the
/// closer the fit must be, or some units would fit by chance.
constexpr VirialRange loose_fit{0.1, 4}, close_fit{0.2, 1.2}, fit_of_few{0.45, 0.55};
constexpr std::size_t few_stars = 10;

struct UsualUnits {
  const char* name;
  bool is_common = false;
};

constexpr UsualUnits usual_units[] = {{"Msun,pc,km/s", true}, {"kg,m,m/s", true},    {"Msun,pc,pc/Myr"},
                                      {"Msun,kpc,km/s"},      {"1e10Msun,kpc,km/s"}, {"Msun,au,au/yr"},
                                      {"Msun,au,au/day"},     {"Msun,au,km/s"},      {"Msun,pc,m/s"},
                                      {"Msun,kpc,kpc/Myr"},   {"Msun,Rsun,km/s"},    {"1e10Msun,Mpc,km/s"},
                                      {"g,cm,cm/s"},          {"kg,km,km/s"}};

/// Slow stars whose masses sum to 1, with none dominant, are a cold start in N-body units rather than stars
/// in rare units.
bool is_cold_start(const StarTable& stars, double total_mass, double nbody_ratio) {
  return nbody_ratio < unremarkable.least && std::abs(total_mass - 1) < 0.01 &&
         std::ranges::max(stars.mass) <= 0.5;
}

/// The share of the stars that overlap another, from an even sample of them, with all radii times `scale`.
double overlapping_share(const StarTable& stars, double scale) {
  constexpr std::size_t most_sampled = 32;
  const std::size_t sampled = std::min(stars.size(), most_sampled);
  std::size_t overlapping = 0;
  for (std::size_t k = 0; k < sampled; ++k) {
    const std::size_t i = k * stars.size() / sampled;
    for (std::size_t j = 0; j < stars.size(); ++j) {
      const Vec3 apart = stars.position[i] - stars.position[j];
      const double reach = scale * (stars.radius[i] + stars.radius[j]);
      if (j == i || dot(apart, apart) >= reach * reach) continue;
      ++overlapping;
      break;
    }
  }
  return static_cast<double>(overlapping) / static_cast<double>(sampled);
}

}  // namespace

void refuse_coincident_stars(const Input& input) {
  const auto pair = find_coincident_stars(input.stars);
  if (!pair) return;
  const auto [first, second] = *pair;
  input.fail(
      fmt::format("the stars on {} and {} are at the same point, so the force between them is infinite; "
                  "move or remove one, or give --softening",
                  input.place(first), input.place(second)));
}

std::optional<LikelyUnits> likely_units(const Input& input, const PotentialEnergy& potential_energy) {
  if (input.units_from != Input::UnitsFrom::assumption) return {};
  const Moments sums = moments(input.stars);
  if (sums.internal_kinetic == 0) return {};
  const double nbody_ratio = sums.internal_kinetic / std::abs(potential_energy());
  if (unremarkable.has(nbody_ratio)) return {};

  const bool only_common = is_cold_start(input.stars, sums.mass, nbody_ratio);
  const VirialRange fit_of_rare = input.stars.size() < few_stars ? fit_of_few : close_fit;
  std::optional<LikelyUnits> likely;
  for (const auto& [name, is_common] : usual_units) {
    const bool is_of_petar = input.format == "petar" && name == usual_units[0].name;
    const std::string spelled = is_of_petar ? "Msun,pc,pc/Myr" : name;
    const Units units = Units::parse(spelled);
    const double ratio = nbody_ratio / units.gravitational_constant();
    if (is_common ? !loose_fit.has(ratio) : only_common || !fit_of_rare.has(ratio)) continue;
    if (!likely) likely = {units, spelled, ratio, nbody_ratio};
    if (likely->units != units) likely->others.push_back(spelled);
  }
  return likely;
}

std::string describe(const LikelyUnits& likely) {
  return fmt::format(
      "it states no units. With G = 1 its stars are {} (K/|U| = {:.2g}), but in {} they "
      "are near equilibrium (K/|U| = {:.2g}){}{}. Give --units {}, or --units nbody if G = 1 is meant",
      likely.nbody_virial_ratio < 1 ? "almost at rest" : "far from bound", likely.nbody_virial_ratio,
      likely.name, likely.virial_ratio, likely.others.empty() ? "" : ", and likewise in ",
      join(likely.others, " or "), likely.name);
}

std::optional<std::string> doubt_about_radii(const Input& input) {
  const StarTable& stars = input.stars;
  if (stars.radius.empty()) return {};
  const Units& units = stars.units;
  const double solar_radius = si::solar_radius / units.si(Dimension::length);
  std::vector<double> radii = stars.radius;
  const auto middle = radii.begin() + std::ssize(radii) / 2;
  std::ranges::nth_element(radii, middle);

  // A few bodies may be meant to start in contact. No star has 10^5 solar radii, and most have 0.08 to 100.
  constexpr std::size_t fewest_to_judge = 4;
  const bool overlap = stars.size() >= fewest_to_judge && overlapping_share(stars, 1) > 0.5;
  const bool are_solar = !units.is_nbody() && *middle >= 0.08 && *middle <= 100;
  const bool are_vast = are_solar && input.radius_unit_assumed && *middle > 1e5 * solar_radius;
  if (!overlap && !are_vast) return {};
  const bool solar_radii_fit = are_solar && overlapping_share(stars, solar_radius) <= 0.5;
  return fmt::format(
      "its radii are about {:.2g}{}{}, so {}. {}; or give --radius column if they are meant so, or --radius "
      "none",
      *middle, units.is_nbody() ? "" : " ", units.name(Dimension::length),
      overlap ? "most stars overlap and would merge at once" : "they are far larger than any star",
      solar_radii_fit
          ? "Solar radii would fit: name the column 'radius [Rsun]', in the file or with --columns"
          : "Give the column its unit, as in 'radius [Rsun]'");
}

void refuse_doubtful_units(const Input& input, const PotentialEnergy& potential_energy) {
  if (const auto likely = likely_units(input, potential_energy)) input.fail(describe(*likely));
}

}  // namespace tucana
