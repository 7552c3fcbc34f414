#include "output/checkpoint.hpp"

#include <algorithm>
#include <fstream>
#include "engine/format1.hpp"

#include "io/atomic_file.hpp"
#include "output/checkpoint_file.hpp"

namespace tucana {
namespace {

namespace fs = std::filesystem;

void transfer_position(auto file, auto& position) {
  file("snapshots", position.snapshots);
  file("snapshot_time", position.snapshot_time);
  file("logged_check_time", position.logged_check_time);
}

void transfer_run(auto file, auto& run) {
  file("device", run.device);
  file("driver", run.driver);
  file("program_version", run.program_version);
  file("seconds", run.seconds);
  file("schedule/start", run.schedule.start);
  file("schedule/every", run.schedule.every);
  file("schedule/ends", run.schedule.ends);
  file("schedule/backwards", run.schedule.backwards);
  transfer_position(file / "output", run.output);
  transfer_position(file / "rollback_output", run.rollback_output);
  for (std::size_t table = 0; table < table_files.size(); ++table) {
    const auto part = file / "tables" / std::string(table_files[table]);
    part("marked_size", run.rollback_table_size[table]);
    part("unchecked_rows", run.unchecked_rows[table]);
  }
}

/// The checksum shows that the file is as it was written, but not that a sound run wrote it.
bool has_times_in_order(const Checkpoint& run) {
  const Schedule& schedule = run.schedule;
  const Trajectory& trajectory = run.simulation.trajectory;
  const auto is_earlier = [&](double one, double other) { return trajectory.is_later(other, one); };
  const auto is_finite = [](double time) { return std::isfinite(time); };
  if (schedule.ends.empty()) return false;
  const std::array times{schedule.start, run.output.snapshot_time, run.tally().time, schedule.end()};
  return std::ranges::all_of(schedule.ends, is_finite) && std::ranges::is_sorted(schedule.ends, is_earlier) &&
         std::ranges::all_of(times, is_finite) &&
         std::is_sorted(times.begin(), times.end() - 1, is_earlier) &&
         !is_earlier(schedule.end(), run.output.snapshot_time) && is_finite(schedule.every) &&
         schedule.every >= 0 && schedule.backwards == trajectory.backwards &&
         run.has_begun() == trajectory.has_begun;
}

Checkpoint read_file(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw InputError("cannot read {}: {}", path.string(), system_failure());
  CheckpointFile file = read_checkpoint_file(stream, path.string());
  Checkpoint run{.simulation = std::move(file.simulation)};
  run.settings.set(file.settings, path.string());
  run.settings.SimulationSettings::resolve(run.units());
  naming_checkpoint(path.string(), [&] {
    transfer_run(StateReader(file.more, "run/"), run);
    require_saved(has_times_in_order(run), "the times");
  });
  return run;
}

}  // namespace

Checkpoint Checkpoint::at_start(RunSettings settings, SimulationState simulation) {
  const double start = simulation.tally.time;
  Schedule schedule{start, settings.snapshot_interval(), {settings.end()}, simulation.trajectory.backwards};
  return {.settings = std::move(settings),
          .simulation = std::move(simulation),
          .schedule = std::move(schedule),
          .output = {.snapshot_time = start, .logged_check_time = start}};
}

void Checkpoint::note_machine(const DeviceInfo& info) {
  device = info.name;
  driver = info.driver;
  program_version = TUCANA_VERSION;
}

void Checkpoint::change_settings(const OptionValues& changes) {
  settings.set(changes, "the command");
  settings.check();
  settings.resolve({.time = schedule.start, .units = units()});
  if (simulation.trajectory.is_later(tally().time, settings.end())) {
    throw InputError("--until: the run has already reached t = {}, which is past {}", tally().time,
                     settings.end());
  }
  schedule.move_end(settings.end(), output.snapshot_time);
}

void write_checkpoint(const RunFolder& folder, const Checkpoint& run) {
  State more;
  transfer_run(StateWriter(more, "run/"), run);
  AtomicFile file(folder.checkpoint());
  write_checkpoint_file([&file](std::string_view bytes) { file.write(bytes); }, run.settings.values(),
                        run.simulation, std::move(more));
  std::error_code none_yet;
  fs::rename(folder.checkpoint(), folder.previous_checkpoint(), none_yet);
  file.commit();
}

Checkpoint read_checkpoint(const RunFolder& folder, const Notify& notify) {
  // There is only a previous one if the run was killed while replacing it.
  if (!fs::exists(folder.checkpoint())) return read_file(folder.previous_checkpoint());
  try {
    return read_file(folder.checkpoint());
  } catch (const records::Damaged& damage) {
    if (!fs::exists(folder.previous_checkpoint())) throw;
    notify(fmt::format("warning: {}; using {}", damage.what(), folder.previous_checkpoint().string()));
    Checkpoint previous = read_file(folder.previous_checkpoint());
    fs::remove(folder.checkpoint());  // or it would take the good one's place
    return previous;
  }
}

}  // namespace tucana
