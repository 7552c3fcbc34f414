#include "analyze_rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "core/lagrangian.hpp"

namespace tucana::app {
namespace {

double degrees_between(Vec3 a, Vec3 b) {
  if (a == Vec3{} || b == Vec3{}) return no_value;
  return std::atan2(norm(cross(a, b)), dot(a, b)) * 180 / std::numbers::pi;
}

/// Names the pairs of one snapshot by their stars' IDs.
struct PairNames {
  const StarTable& stars;
  const Multiples& multiples;

  std::uint64_t least_id(Component component) const {
    if (component.is_star()) return stars.id[component.index];
    const Pair& pair = multiples.pairs[component.index];
    return std::min(least_id(pair.first), least_id(pair.second));
  }

  /// Returns the pair with the larger group first, or else with the smaller ID first.
  Pair ordered(Pair pair) const {
    if (std::pair(pair.first.stars, least_id(pair.second)) <
        std::pair(pair.second.stars, least_id(pair.first))) {
      std::swap(pair.first, pair.second);
      std::swap(pair.m1, pair.m2);
    }
    return pair;
  }

  /// Like "((4 5) 3)".
  std::string members(Component component) const {
    return component.is_star() ? std::to_string(stars.id[component.index])
                               : members(multiples.pairs[component.index]);
  }
  std::string members(const Pair& any) const {
    const Pair pair = ordered(any);
    return fmt::format("({} {})", members(pair.first), members(pair.second));
  }
};

Row orbit_cells(double time, std::uint64_t id1, std::uint64_t id2, const Pair& pair, double kT) {
  return {{"time", time},
          {"id1", id1},
          {"id2", id2},
          {"m1", pair.m1},
          {"m2", pair.m2},
          {"a", pair.a},
          {"e", pair.e},
          {"period", pair.period},
          {"inclination", degrees_between(pair.angular_momentum, {0, 0, 1})},
          {"binding_energy", pair.binding_energy},
          {"hardness", pair.binding_energy / kT}};
}

Row hierarchy_cells(const Pair& outer, const Pair& inner, const std::string& members) {
  return {{"stars", outer.stars()},
          {"inner_a", inner.a},
          {"inner_e", inner.e},
          {"mutual_inclination", degrees_between(outer.angular_momentum, inner.angular_momentum)},
          {"members", members}};
}

}  // namespace

Row summary_row(const SnapshotSummary& summary) {
  const Moments& sums = summary.sums;
  Row row{{"time", summary.time},
          {"n", summary.stars},
          {"mass", summary.mass},
          {"energy", sums.kinetic + summary.potential + summary.field_energy},
          {"virial_ratio", sums.internal_kinetic / std::abs(summary.potential)},
          {"centre_x", summary.centre.x},
          {"centre_y", summary.centre.y},
          {"centre_z", summary.centre.z},
          {"core_radius", summary.core.radius},
          {"core_density", summary.core.density}};
  for (std::size_t k = 0; k < summary.fractions.size(); ++k) {
    row.push_back({lagrangian_name(summary.fractions[k]), summary.radii[k]});
  }
  append(row, {{"bound_mass", summary.bound_mass},
               {"binaries", summary.census.binaries},
               {"hard_binaries", summary.census.hard_binaries},
               {"hierarchies", summary.census.hierarchies},
               {"kT", summary.kT},
               {"kinetic", sums.kinetic},
               {"potential", summary.potential},
               {"internal_energy", sums.internal_kinetic + summary.potential},
               {"cluster_virial_ratio", summary.body_kinetic / std::abs(summary.body_potential)},
               {"centre", summary.is_density_centre ? "density" : "mass"},
               {"field_energy", summary.field_energy},
               {"tidal_radius", summary.tidal_radius}});
  return row;
}

Row profile_row(double time, const Bin& bin, bool projected, const MakeUp& inside, const MakeUp& whole) {
  const Motions motions = bin.motions.value_or(Motions{no_value, no_value, no_value, no_value});
  Row row{{"time", time},
          {"radius", bin.radius},
          {"inner", bin.inner},
          {"outer", bin.outer},
          {"n", bin.count},
          {"mass", bin.mass},
          {"enclosed_mass", bin.enclosed_mass},
          {projected ? "surface_density" : "density", bin.density},
          {projected ? "surface_density_error" : "density_error", bin.density_error},
          {"mean_mass", bin.mass / static_cast<double>(bin.count)},
          {"v_r", motions.mean_radial},
          {"sigma_r", motions.sigma_radial},
          {"sigma_t", motions.sigma_tangential},
          {"anisotropy", motions.anisotropy()}};
  if (projected) row.push_back({"sigma_los", motions.sigma_line_of_sight});
  append(row, {{"stars", inside.stars},
               {"binary_fraction", inside.binary_fraction()},
               {"mean_star_mass", inside.mean_star_mass()},
               {"segregation", inside.mean_star_mass() / whole.mean_star_mass()}});
  return row;
}

Row type_row(double time, int type, const Headcount& count) {
  return {
      {"time", time}, {"type", static_cast<std::uint64_t>(type)}, {"n", count.stars}, {"mass", count.mass}};
}

Row mass_function_row(double time, const Bin& shell, const MassBin& bin) {
  const auto count = static_cast<double>(bin.stars);
  return {{"time", time},
          {"inner", shell.inner},
          {"outer", shell.outer},
          {"mass", std::sqrt(bin.low * bin.high)},
          {"low", bin.low},
          {"high", bin.high},
          {"n", bin.stars},
          {"dn_dm", count / (bin.high - bin.low)},
          {"dn_dm_error", std::sqrt(count) / (bin.high - bin.low)},
          {"primaries", bin.primaries.systems},
          {"binary_fraction", bin.primaries.binary_fraction()}};
}

std::vector<Row> pair_rows(const StarTable& stars, const Multiples& multiples, bool binaries,
                           const std::vector<bool>& is_chosen) {
  const PairNames names{stars, multiples};
  std::vector<Pair> pairs;
  for (const Pair& pair : multiples.pairs) {
    if (pair.is_binary() == binaries && multiples.holds_any(pair, is_chosen))
      pairs.push_back(names.ordered(pair));
  }
  std::ranges::sort(pairs, {},
                    [&](const Pair& pair) { return std::pair(names.least_id(pair.first), pair.stars()); });
  std::vector<Row> rows;
  for (const Pair& pair : pairs) {
    rows.push_back(
        orbit_cells(stars.time, names.least_id(pair.first), names.least_id(pair.second), pair, multiples.kT));
    if (!binaries)
      append(rows.back(), hierarchy_cells(pair, multiples.pairs[pair.first.index], names.members(pair)));
  }
  return rows;
}

Row example_pair_row(bool binaries) {
  Row row = orbit_cells(0, 0, 0, {}, 1);
  if (!binaries) append(row, hierarchy_cells({}, {}, ""));
  return row;
}

}  // namespace tucana::app
