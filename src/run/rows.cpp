#include "run/rows.hpp"

#include <array>

#include "analysis/bound.hpp"
#include "core/lagrangian.hpp"

namespace tucana {
namespace {

std::string log_header(const PhysicsSettings& physics) {
  const bool in_field = !physics.field.empty();
  return fmt::format(
      "time,energy,energy_error,cluster_energy_error,{}angular_momentum_error,kinetic,potential,steps,blocks,"
      "step_factor,core_radius,core_density,r01,r05,r10,r25,r50,r75,r90,bound_mass,binaries,hard_binaries,"
      "hardest_binary,centre_x,centre_y,centre_z,{}{}wall_time\n",
      in_field ? "" : "momentum_error,", in_field ? "tidal_radius,field_energy," : "",
      physics.loses_stars() ? "n,escaped,merged,escaped_energy,dissipated_energy," : "");
}

/// From `core_radius` to `centre_z` or, in a field, to `tidal_radius`.
std::string structure_cells(const Sample& sample, const Units& units, double softening, const Field& field) {
  const StarTable now{
      .units = units, .mass = sample.mass, .position = sample.position, .velocity = sample.velocity};
  const Cluster cluster = find_cluster(now, softening, field);
  const Core& core = cluster.core;
  std::string cells = fmt::format("{:.8g},{:.8g}", core.radius, core.density);
  constexpr std::array fractions{0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9};
  for (const double radius : lagrangian_radii(cluster.bodies(), core.centre, fractions)) {
    cells += fmt::format(",{:.8g}", radius);
  }
  const std::vector<Body> bound =
      bound_bodies(cluster, body_potentials(now, cluster, sample.potential, softening),
                   quick_potential(cluster, units, softening));
  const Census census = cluster.multiples.census();
  cells += fmt::format(",{:.8g},{},{},{:.6g},{},{},{}", centre_of_mass(bound).mass, census.binaries,
                       census.hard_binaries, census.hardest, core.centre.x, core.centre.y, core.centre.z);
  if (field.empty()) return cells;
  const double reach = tidal_radius(cluster, bound);
  return fmt::format("{},{:.8g}", cells, std::isfinite(reach) ? reach : 0);
}

/// From `time` to `former_partner2`.
std::string pair_cells(const Event& event) {
  const auto cell = [](std::optional<std::uint64_t> id) { return id ? std::to_string(*id) : ""; };
  return fmt::format("{},{},{},{},{},{},{}", event.time, name(event.kind), event.id1, cell(event.id2),
                     event.a == 0 ? "," : fmt::format("{},{}", event.a, event.e),
                     cell(event.former_partners[0]), cell(event.former_partners[1]));
}

/// From `mass` to `energy`, with commas around.
std::string body_cells(const Body& body, double energy) {
  const auto& [mass, x, v] = body;
  return fmt::format(",{},{},{},{},{},{},{},{},", mass, x.x, x.y, x.z, v.x, v.y, v.z, energy);
}

}  // namespace

std::string table_header(Table table, const PhysicsSettings& physics) {
  if (table == log_table) return log_header(physics);
  if (table == redo_table) return "time,jump,step_factor,id1,id2,shortest_step\n";
  return fmt::format("time,kind,id1,id2,a,e,former_partner1,former_partner2{}\n",
                     physics.loses_stars() ? ",mass,x,y,z,vx,vy,vz,energy,more_ids" : "");
}

std::function<std::string()> log_row(const Checkpoint& run, std::shared_ptr<const Sample> sample) {
  const PhysicsSettings& physics = run.settings.physics;
  const Tally& tally = run.tally;
  const Reading& reading = tally.latest;
  const Errors errors = run.ledger.errors(reading);
  std::string before =
      fmt::format("{},{},{},{},", reading.time, reading.energy(), errors.energy, errors.cluster_energy);
  if (physics.field.empty()) before += fmt::format("{},", errors.momentum);
  before += fmt::format("{},{},{},{},{},{},", errors.angular_momentum, reading.kinetic, reading.potential,
                        tally.counts.steps, tally.counts.blocks, run.trajectory.guard.step_factor());
  std::string after;
  if (!physics.field.empty()) after += fmt::format(",{}", reading.field_energy);
  if (physics.loses_stars()) {
    after += fmt::format(",{},{},{},{},{}", run.stars_left(), reading.escaped.stars, reading.mergers(),
                         reading.escaped.energy, reading.dissipated_energy);
  }
  after += fmt::format(",{:.6f}\n", tally.seconds);
  return [before, after, sample = std::move(sample), units = run.stars->units,
          softening = run.settings.integrator().softening, field = physics.field] {
    return before + structure_cells(*sample, units, softening, field) + after;
  };
}

std::string event_row(const Event& event, const PhysicsSettings& physics) {
  if (event.kind == Event::Kind::merger)
    return pair_cells(event) + body_cells(event.body, event.energy) + '\n';
  return pair_cells(event) + (physics.loses_stars() ? ",,,,,,,,,\n" : "\n");
}

std::string escape_row(const Escaper& escaper, double time, const StarTable& stars) {
  const std::vector<std::uint64_t> ids = select(std::span(stars.id), escaper.rows);
  Event event{.time = time, .kind = Event::Kind::escape, .id1 = ids[0], .a = escaper.a, .e = escaper.e};
  if (ids.size() > 1) event.id2 = ids[1];
  std::vector<std::string> more_ids;
  for (std::size_t k = 2; k < ids.size(); ++k) more_ids.push_back(std::to_string(ids[k]));
  return pair_cells(event) + body_cells(escaper.body, escaper.energy) + join(more_ids, " ") + '\n';
}

}  // namespace tucana
