#pragma once

#include <string>

#include "core/notify.hpp"
#include "output/folder.hpp"
#include "output/run_settings.hpp"
#include "output/schedule.hpp"
#include "simulation/trajectory.hpp"

namespace tucana {

/// How much of its output a run has written.
struct OutputPosition {
  std::uint64_t snapshots = 0;
  double snapshot_time = 0;      ///< of the last one
  double logged_check_time = 0;  ///< of the last check that got a row in the log
  /// How often each table was added to since the Recorder opened it. Sizes are known only once rows are
  /// written.
  PerTable<std::size_t> table_additions{};
};

/// A whole run at one moment: its simulation, and how far its folder is written. Copies share the large
/// parts.
struct Checkpoint {
  RunSettings settings;
  std::string device, driver;
  std::string program_version = TUCANA_VERSION;
  SimulationState simulation;
  Schedule schedule;
  double seconds = 0;  ///< from the first force to the last step, over all legs
  OutputPosition output;
  OutputPosition rollback_output;                 ///< at the simulation's rollback point
  PerTable<std::uint64_t> rollback_table_size{};  ///< in bytes
  /// What each table has gained since then. A redo may have erased it from the file by the time that this
  /// checkpoint is resumed.
  PerTable<std::string> unchecked_rows;

  /// Returns a run that has done nothing yet. `settings` must be resolved for the simulation's stars.
  static Checkpoint at_start(RunSettings settings, SimulationState simulation);

  const Tally& tally() const { return simulation.tally; }
  const Units& units() const { return simulation.units(); }
  bool has_begun() const { return output.snapshots > 0; }
  bool is_at_end() const { return has_begun() && output.snapshot_time == schedule.end(); }
  /// Whether it has reached its end, or an event that it was to stop at.
  bool is_finished() const { return is_at_end() || !tally().stopped_at.empty(); }
  /// Whether any energy has been measured since the start.
  bool has_errors() const { return is_finished() || tally().latest.time != schedule.start; }

  /// Records the device and the release that carry the run on.
  void note_machine(const DeviceInfo& info);
  /// Changes options for the next leg. Throws InputError if the run is past the new end.
  void change_settings(const OptionValues& changes);
};

/// Writes the folder's checkpoint atomically; the one that was there becomes the previous one.
void write_checkpoint(const RunFolder& folder, const Checkpoint& run);

/// Returns the newest checkpoint that is whole. A damaged one is named, and removed if an older one can stand
/// in.
Checkpoint read_checkpoint(const RunFolder& folder, const Notify& notify = ignore_message);

}  // namespace tucana
