#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "core/stopwatch.hpp"
#include "io/snapshot.hpp"
#include "output/background_queue.hpp"
#include "output/checkpoint.hpp"
#include "output/table_file.hpp"
#include "simulation/simulation.hpp"

namespace tucana {

/// Observes a simulation, and writes its run folder. The files are written in the order asked for, while the
/// simulation goes on, so a failure is thrown by a later call.
class Recorder final : public Observer {
 public:
  /// Brings the folder back to where it was at `run`, and keeps the run's output positions up to date from
  /// then on. All arguments must outlive it.
  Recorder(const RunFolder& folder, Checkpoint& run, Simulation& simulation, const Notify& notify);
  ~Recorder() override;

  /// The run's `seconds` go on from the first call, and are brought up to date by the second.
  void start_clock() { clock_.emplace(run_.seconds, Stopwatch()); }
  void read_clock() { run_.seconds = clock_ ? clock_->first + clock_->second.seconds() : run_.seconds; }

  double next_snapshot_time() const { return run_.schedule.next_after(run_.output.snapshot_time); }
  /// Writes a snapshot and a row of the log, for the simulation's present time.
  void record(const std::shared_ptr<const Snapshot>& snapshot);
  /// All earlier output is on the disk before the checkpoint is.
  void write_checkpoint();
  /// Replaces the snapshots beyond the present time by the present stars.
  void write_last_good();
  /// Ends the leg, after its last checkpoint: adds the events that are not yet final, and waits for the disk.
  void finish();

  /// How long the last checkpoint with an engine's state took to write; 0 before the first.
  double checkpoint_seconds() const { return checkpoint_seconds_; }
  void throw_if_failed() { queue_.throw_if_failed(); }

  void events_are_final(std::span<const Event> events) override;
  void check_passed(const std::shared_ptr<const Snapshot>& snapshot) override;
  void rollback_point_set() override { run_.rollback_output = run_.output; }
  void rolled_back() override;
  void redo_begins(const Redo& redo) override;
  void end_fails() override;

 private:
  void open_table(Table table);
  /// `make_row` is called on the writing thread. `bytes` is the memory that it holds.
  void add_row(Table table, std::size_t bytes, std::function<Row()> make_row);
  void write_stars(std::filesystem::path file, const std::shared_ptr<const Snapshot>& snapshot);

  const RunFolder& folder_;
  Checkpoint& run_;
  Simulation& simulation_;
  const Notify& notify_;
  RunAttributes attributes_;
  std::optional<std::pair<double, Stopwatch>> clock_;  ///< the seconds of earlier legs, and those of this one
  OutputPosition first_attempt_output_;  ///< at the rollback point, when the check at the end first failed
  std::vector<TableFile> tables_;
  PerTable<std::vector<std::uint64_t>> sizes_;  ///< after each addition; only for the writing thread
  std::atomic<double> checkpoint_seconds_ = 0;
  BackgroundQueue queue_;  ///< last, so that its jobs end before what they use does
};

}  // namespace tucana
