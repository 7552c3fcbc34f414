#include "output/rows.hpp"

#include <array>

#include "analysis/bound.hpp"
#include "analysis/stellar_census.hpp"
#include "core/lagrangian.hpp"
#include "physics/escape.hpp"

namespace tucana {
namespace {

/// The time in Myr, which a run in physical units has beside its own.
void add_physical_time(Row& row, double time, const Units& units) {
  if (!units.is_nbody())
    row.add("time_myr", fmt::format("{:.15g}", time * units.si(Dimension::time) / (1e6 * si::year)));
}

void add_structure(Row& row, const Snapshot& snapshot, double softening, const Field& field) {
  const auto rounded = [](double value) { return fmt::format("{:.8g}", value); };
  const Cluster cluster = find_cluster(snapshot.stars, softening, field);
  const Boundness bound = find_bound_quickly(snapshot.stars, cluster, snapshot.potential, softening);
  const Core& core = cluster.core;
  row.add("core_radius", rounded(core.radius));
  row.add("core_density", rounded(core.density));
  constexpr std::array fractions{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9};
  const std::vector<double> radii =
      lagrangian_radii(cluster.sheds_tails() ? bound.bodies : cluster.bodies(), core.centre, fractions);
  for (std::size_t k = 0; k < fractions.size(); ++k)
    row.add(lagrangian_name(fractions[k]), rounded(radii[k]));
  const Census census =
      cluster.multiples.census(cluster.sheds_tails() ? bound.stars(cluster) : std::vector<bool>());
  row.add("bound_mass", rounded(centre_of_mass(bound.bodies).mass));
  row.add("binaries", census.binaries);
  row.add("hard_binaries", census.hard_binaries);
  row.add("hardest_binary", fmt::format("{:.6g}", census.hardest));
  row.add("centre_x", core.centre.x);
  row.add("centre_y", core.centre.y);
  row.add("centre_z", core.centre.z);
  if (field.empty()) return;
  row.add("tidal_radius", rounded(std::isfinite(bound.tidal_radius) ? bound.tidal_radius : 0));
}

/// Returns the values from the third on, with blanks between them.
template <class T>
std::string beyond_two(const std::vector<T>& values) {
  std::vector<std::string> texts;
  for (std::size_t k = 2; k < values.size(); ++k) texts.push_back(fmt::format("{}", values[k]));
  return join(texts, " ");
}

}  // namespace

std::function<Row()> log_row(const Simulation& simulation, std::shared_ptr<const Snapshot> snapshot,
                             double seconds) {
  const SimulationState& state = simulation.state();
  const PhysicsSettings& physics = simulation.settings().physics;
  const Reading& reading = state.tally.latest;
  const Errors errors = state.errors();
  Row row, rest;
  row.add("time", reading.time);
  row.add("energy", reading.energy());
  row.add("energy_error", errors.energy);
  row.add("cluster_energy_error", errors.cluster_energy);
  if (physics.field.empty()) row.add("momentum_error", errors.momentum);
  if (physics.field.is_axisymmetric()) row.add("angular_momentum_error", errors.angular_momentum);
  row.add("kinetic", reading.kinetic);
  row.add("potential", reading.potential);
  row.add("steps", state.tally.counts.steps);
  row.add("blocks", state.tally.counts.blocks);
  row.add("step_factor", state.trajectory.guard.step_factor());

  if (!physics.field.empty()) rest.add("field_energy", reading.field_energy);
  if (!physics.field.is_plain()) rest.add("field_work", 0 - reading.account(field_account).energy);
  if (physics.loses_stars()) {
    rest.add("n", reading.stars);
    rest.add("escaped", reading.account(escape_account).stars);
    rest.add("merged", reading.account(dissipation_account).stars);
    rest.add("escaped_energy", reading.account(escape_account).energy);
    rest.add("dissipated_energy", reading.account(dissipation_account).energy);
  }
  if (physics.stellar.is_on) {
    for (const auto& [group, first_type, last_type] : type_groups) {
      const Headcount count = count_types(snapshot->stars, first_type, last_type);
      rest.add(fmt::format("n_{}", group), count.stars);
      rest.add(fmt::format("mass_{}", group), fmt::format("{:.8g}", count.mass));
    }
  }
  for (const auto& process : simulation.processes()) {
    for (const std::string& account : process->accounts())
      rest.add(account + "_energy", reading.account(account).energy);
  }
  add_physical_time(rest, reading.time, state.units());
  rest.add("wall_time", fmt::format("{:.6f}", seconds));
  return [row, rest, snapshot = std::move(snapshot), softening = simulation.settings().engine().softening,
          field = physics.field] {
    Row whole = row;
    add_structure(whole, *snapshot, softening, field);
    whole.cells.insert(whole.cells.end(), rest.cells.begin(), rest.cells.end());
    return whole;
  };
}

Row event_row(const Event& event, const Simulation& simulation) {
  const SimulationSettings& settings = simulation.settings();
  Row row;
  const auto add_if = [&row](bool applies, std::string column, double value) {
    row.add(std::move(column), applies ? std::optional(value) : std::nullopt);
  };
  row.add("time", event.time);
  row.add("kind", name(event.kind));
  row.add("id1", event.id1);
  row.add("id2", event.id2);
  add_if(event.a != 0, "a", event.a);
  add_if(event.a != 0, "e", event.e);
  row.add("former_partner1", event.former_partners[0]);
  row.add("former_partner2", event.former_partners[1]);
  const bool has_more = settings.physics.loses_stars() || settings.encounters;
  if (settings.physics.loses_stars()) {
    const auto& [mass, x, v] = event.body;
    const std::pair<const char*, double> cells[] = {
        {"mass", mass}, {"x", x.x},  {"y", x.y},  {"z", x.z},
        {"vx", v.x},    {"vy", v.y}, {"vz", v.z}, {"energy", event.energy}};
    for (const auto& [column, value] : cells) add_if(about(event.kind).has_body, column, value);
  }
  if (has_more) row.add("more_ids", beyond_two(event.ids()));
  for (std::size_t k = 0; k < 2; ++k)
    row.add(fmt::format("mass{}", k + 1),
            k < event.masses.size() ? std::optional(event.masses[k]) : std::nullopt);
  if (has_more) row.add("more_masses", beyond_two(event.masses));
  if (settings.encounters) {
    add_if(event.kind == Event::Kind::encounter, "distance", event.distance);
    add_if(event.kind == Event::Kind::encounter, "speed", event.speed);
  }
  for (const auto& process : simulation.processes()) {
    for (const std::string& column : process->event_columns())
      row.add(column,
              event.details.contains(column) ? std::optional(event.details.at(column)) : std::nullopt);
  }
  add_physical_time(row, event.time, simulation.state().units());
  return row;
}

Row redo_row(const Redo& redo, const Simulation& simulation) {
  const std::vector<StarStep>& steps = redo.shortest_steps;
  Row row;
  row.add("time", simulation.time());
  row.add("jump", redo.jump);
  row.add("step_factor", simulation.state().trajectory.guard.step_factor());
  for (std::size_t k = 0; k < 2; ++k)
    row.add(fmt::format("id{}", k + 1), k < steps.size() ? std::optional(steps[k].id) : std::nullopt);
  row.add("shortest_step", steps.empty() ? std::nullopt : std::optional(steps.front().step));
  add_physical_time(row, simulation.time(), simulation.state().units());
  return row;
}

}  // namespace tucana
