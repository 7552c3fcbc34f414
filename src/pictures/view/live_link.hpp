#pragma once

#include <filesystem>

#include "core/descriptor.hpp"
#include "engine/engine.hpp"
#include "output/checkpoint.hpp"
#include "pictures/view/moment.hpp"

namespace tucana::view {

/// Carries moments from a run to its window, which is another process. The window asks for each one, and
/// the run leaves it in shared memory, so a slow or frozen window never holds the run up.
///
/// Make the link, fork, and then let each process take its end.
class LiveLink {
 public:
  enum class End { run, window };
  enum class Demand { none, moment, closed };

  LiveLink();
  void take(End end);

  // At the run's end.

  /// The window hears of it with the next moment.
  void set_run_is_on_cpu(bool on_cpu) { run_is_on_cpu_ = on_cpu; }
  /// What the window wants, after waiting at most `seconds` for it to want anything.
  Demand demand(double seconds = 0);
  /// Meets a demand. Throws Error if there is no memory.
  void send(const Checkpoint& run, const Sample& predicted_stars, double time);
  /// Says that the run is finished, and where its snapshots are.
  void send_folder(const std::filesystem::path& folder);

  // At the window's end.

  /// Waits for the run's next moment; nothing if there will be no more.
  std::optional<Moment> receive();
  bool run_is_on_cpu() const { return run_is_on_cpu_; }
  /// Once there are no more moments: what `send_folder` sent, if anything.
  const std::filesystem::path& folder() const { return folder_; }
  /// From any thread: ends the wait in `receive`.
  void hang_up() const;

 private:
  explicit LiveLink(std::array<int, 2> sockets);
  int socket() const { return sockets_[static_cast<std::size_t>(end_)].value(); }

  std::array<std::optional<Descriptor>, 2> sockets_;  ///< indexed by End
  End end_ = End::run;
  Descriptor memory_;
  bool asked_ = false, run_is_on_cpu_ = false;
  std::filesystem::path folder_;
};

}  // namespace tucana::view
