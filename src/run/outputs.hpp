#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "io/snapshot.hpp"
#include "run/appended_file.hpp"
#include "run/background_queue.hpp"
#include "run/checkpoint.hpp"

namespace tucana {

std::size_t bytes_of(const Sample& sample);

/// Writes the files of a run, in the order asked for, while the caller goes on. A failure is thrown by a
/// later call.
class Outputs {
 public:
  /// Brings the folder back to where it was at `run`, whose marked position is then counted from here.
  Outputs(const RunFolder& folder, Checkpoint& run, const Notify& notify);

  const OutputPosition& position() const { return position_; }
  /// Cuts the tables back. Later snapshots stay until they are written again.
  void go_back(const OutputPosition& position);

  void add_row(Table table, std::string row);
  /// For a row that takes work: `make_row` is called on the writing thread. `bytes` is the memory it holds.
  void add_row(Table table, std::size_t bytes, std::function<std::string()> make_row);
  void note_logged_check(double time) { position_.logged_check_time = time; }
  void add_snapshot(std::shared_ptr<const Sample> sample, double time);
  void write_settings(std::string toml);
  /// Its output position is the present one. All earlier output is on disk before the checkpoint is.
  void write_checkpoint(Checkpoint checkpoint);
  /// Replaces the snapshots after the present position by the last good state.
  void write_last_good(Sample sample, double time);

  /// How long the last checkpoint with a state took to write; 0 before the first.
  double checkpoint_seconds() const { return checkpoint_seconds_; }
  void throw_if_failed() { queue_.throw_if_failed(); }
  void finish() { queue_.finish(); }

 private:
  void write_stars(std::filesystem::path file, std::shared_ptr<const Sample> sample, double time);
  void append(Table table, std::string_view text);

  const RunFolder& folder_;
  std::shared_ptr<const StarTable> stars_;
  RunAttributes attributes_;
  OutputPosition position_;
  std::vector<AppendedFile> tables_;
  PerTable<std::vector<std::uint64_t>> sizes_;  ///< after each addition; only for the writing thread
  std::atomic<double> checkpoint_seconds_ = 0;
  BackgroundQueue queue_;  ///< last, so that its jobs end before what they use does
};

}  // namespace tucana
