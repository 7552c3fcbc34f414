#pragma once

#include <memory>
#include <string>

#include "core/notify.hpp"
#include "run/folder.hpp"
#include "run/guard.hpp"
#include "run/ledger.hpp"
#include "run/schedule.hpp"
#include "run/settings.hpp"

namespace tucana {

/// How much of its output a run has written.
struct OutputPosition {
  std::uint64_t snapshots = 0;
  double snapshot_time = 0;      ///< of the last one
  double logged_check_time = 0;  ///< of the last check that got a row in the log
  /// How often each table was added to since `Outputs` opened it. Sizes are known only once rows are written.
  PerTable<std::size_t> table_additions{};
};

/// All that decides where the stars go from here. Neither --every nor --until has a say in it.
struct Trajectory {
  std::shared_ptr<const State> integrator;  ///< null at the start
  Guard guard;
  /// At the integrator's mark: the last check that was passed.
  Reading marked;
  OutputPosition marked_output;
};

/// What a run has done so far, over all its restarts.
struct Tally {
  double time = 0;
  Reading latest;  ///< of the last check or snapshot
  StepCounts counts;
  std::uint64_t redos = 0;
  double seconds = 0;  ///< from the first force to the last step
};

/// A whole run at one moment. Copies share the large parts.
struct Checkpoint {
  RunSettings settings;
  std::string device, driver;
  std::string program_version = TUCANA_VERSION;
  std::shared_ptr<const StarTable> stars;  ///< at the start
  Schedule schedule;
  Ledger ledger;
  Trajectory trajectory;
  Tally tally;
  OutputPosition output;
  PerTable<std::uint64_t> marked_table_size{};  ///< in bytes, at the mark
  /// What each table gained since the mark. A redo may have erased it from the file by the time this
  /// checkpoint is resumed.
  PerTable<std::string> unchecked_rows;

  /// Of a run that has done nothing yet. `settings` must be resolved for these stars.
  static Checkpoint at_start(RunSettings settings, StarTable stars);

  std::uint64_t stars_left() const { return stars->size() - tally.latest.stars_lost; }
  bool has_begun() const { return output.snapshots > 0; }
  bool is_finished() const { return has_begun() && output.snapshot_time == schedule.end(); }
  /// Takes the end from `settings` after they were changed. Throws InputError if the run is past it.
  void move_end();
};

/// Writes the folder's checkpoint atomically; the one that was there becomes the previous one.
void write_checkpoint(const RunFolder& folder, const Checkpoint& checkpoint);

/// The newest checkpoint that is whole. A damaged one is named, and removed if an older one can stand in.
Checkpoint read_checkpoint(const RunFolder& folder, const Notify& notify = ignore_message);

}  // namespace tucana
