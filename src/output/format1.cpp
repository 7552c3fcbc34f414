#include "output/format1.hpp"

#include "engine/format1.hpp"
#include "physics/escape.hpp"
#include "simulation/trajectory.hpp"

namespace tucana {
namespace {

/// Version 0.1.0 had no fields, escapers or mergers, and so none of their records.
void read_if_there(const StateReader& file, const std::string& name, auto& value) {
  if (file.has(name)) file(name, value);
}

bool read_truth(const StateReader& file, const std::string& name) {
  return file.has(name) && file.get<std::string>(name) != std::string(1, '\0');
}

Reading read_reading(const StateReader& file, std::size_t first_stars) {
  Reading reading;
  file("time", reading.time);
  file("kinetic", reading.kinetic);
  file("potential", reading.potential);
  file("internal_kinetic", reading.internal_kinetic);
  file("internal_potential", reading.internal_potential);
  file("group_energy", reading.subsystem_energy);
  file("momentum", reading.momentum);
  file("angular_momentum", reading.angular_momentum);
  read_if_there(file, "field_energy", reading.field_energy);
  read_if_there(file, "most_tidal_energy", reading.most_tidal_energy);
  read_if_there(file, "tidal_energy", reading.accounts[tide_account].cluster_energy);

  Totals &escaped = reading.accounts[escape_account], &dissipated = reading.accounts[dissipation_account];
  read_if_there(file, "escaped/stars", escaped.stars);
  read_if_there(file, "escaped/energy", escaped.energy);
  read_if_there(file, "escaped/internal_energy", escaped.cluster_energy);
  read_if_there(file, "escaped/momentum", escaped.momentum);
  read_if_there(file, "escaped/angular_momentum", escaped.angular_momentum);
  read_if_there(file, "dissipated_energy", dissipated.energy);
  read_if_there(file, "dissipated_angular_momentum", dissipated.angular_momentum);
  dissipated.cluster_energy = dissipated.energy;
  std::int64_t lost = 0;
  read_if_there(file, "stars_lost", lost);
  require_saved(escaped.stars >= 0 && escaped.stars <= lost && std::cmp_less_equal(lost, first_stars),
                "the lost stars");
  dissipated.stars = lost - escaped.stars;
  reading.stars = static_cast<std::int64_t>(first_stars) - lost;
  return reading;
}

/// Format 1 had the masses of merged stars only in the engine's units.
std::shared_ptr<const StarTable> after_mergers(const std::shared_ptr<const StarTable>& first,
                                               const StateReader& table) {
  if (!table.has("merged_into")) return first;
  std::vector<int> merged_into(first->size());
  table.column("merged_into", merged_into);
  auto stars = std::make_shared<StarTable>(*first);
  for (int star = 0; star < std::ssize(merged_into); ++star) {
    std::size_t generations = 0;
    for (int product = star; merged_into[product] >= 0 && merged_into[product] != product;) {
      product = merged_into[product];
      require_saved(product < std::ssize(merged_into) && ++generations <= merged_into.size(), "the mergers");
      stars->mass[product] += first->mass[star];
    }
  }
  return stars;
}

SimulationState read_simulation(const StateReader& file, const StateReader& engine) {
  SimulationState state = SimulationState::at_start(restore_stars(file / "stars"));
  Trajectory& trajectory = state.trajectory;
  const std::size_t n = trajectory.first_stars->size();
  trajectory.has_begun = engine.has("levels");
  trajectory.now.stars = after_mergers(trajectory.first_stars, engine / "subsystems");
  trajectory.at_rollback.stars = after_mergers(trajectory.first_stars, engine / "rollback/subsystems");
  trajectory.ledger = {.start = read_reading(file / "ledger/start", n),
                       .axial = read_truth(file, "ledger/axial")};
  file("ledger/momentum_scale", trajectory.ledger.momentum_scale);
  file("ledger/angular_momentum_scale", trajectory.ledger.angular_momentum_scale);
  file("guard/halvings", trajectory.guard.halvings);
  file("guard/hold", trajectory.guard.hold);
  file("guard/patience", trajectory.guard.next_hold);
  file("guard/tolerated", trajectory.guard.tolerated);
  trajectory.guard.on_trial = read_truth(file, "guard/on_trial");
  trajectory.rollback_reading = read_reading(file / "marked", n);

  Tally& tally = state.tally;
  tally.latest = read_reading(file / "tally/latest", n);
  file("tally/time", tally.time);
  file("output/snapshot_time", tally.last_end);
  file("tally/steps", tally.counts.steps);
  file("tally/far_steps", tally.counts.far_steps);
  file("tally/blocks", tally.counts.blocks);
  file("tally/redos", tally.redos);
  return state;
}

}  // namespace

State checkpoint_from_format1(State old) {
  State engine = old.extract("integrator/");
  if (!engine.arrays.empty()) engine = engine_state_from_format1(std::move(engine));
  State state;
  const StateWriter file(state);
  read_simulation(StateReader(old), StateReader(engine)).save(file / "simulation");
  for (auto& [name, array] : engine.arrays) file.take("engine/" + name, std::move(array));

  const std::pair<const char*, const char*> renamed[] = {
      {"settings/", "settings/"},       {"device", "run/device"},
      {"driver", "run/driver"},         {"program_version", "run/program_version"},
      {"tally/seconds", "run/seconds"}, {"schedule/", "run/schedule/"},
      {"output/", "run/output/"},       {"marked_output/", "run/rollback_output/"},
      {"tables/", "run/tables/"}};
  for (const auto& [from, to] : renamed) {
    for (auto& [name, array] : old.extract(from).arrays) file.take(to + name, std::move(array));
  }
  file("run/schedule/backwards", false);
  return state;
}

}  // namespace tucana
