#pragma once

#include <sys/types.h>

#include "command.hpp"
#include "core/stopwatch.hpp"
#include "output/checkpoint.hpp"
#include "pictures/view/live_link.hpp"

namespace tucana::app {

/// The window of `run --view`. It is a process of its own, so that neither closing it,
/// nor a lost display, nor a fault in a graphics driver touches the run.
class LiveWindow {
 public:
  /// Forks, so it must come before any thread, device or lock.
  LiveWindow();
  /// Closes the window.
  ~LiveWindow();

  /// Gives the window a moment to open, or to say why it cannot. `device` is the run's.
  void await_opening(const DeviceInfo& device);
  /// This serves as Monitor::show. It sends the stars if the window wants them and the run can afford it.
  double show(const Checkpoint& run, Engine& engine, const Notify& notify);
  void note_finished(const std::filesystem::path& folder) { finished_run_ = folder; }
  /// If the run is finished and someone is at the terminal, the window plays it until it is closed.
  void linger();

 private:
  struct Instant {
    double wall = 0, time = 0;
  };

  view::LiveLink link_;
  pid_t process_ = -1;
  bool open_ = true;
  std::filesystem::path finished_run_;
  Stopwatch clock_;
  Instant last_frame_;
  double next_frame_ = 0, last_pause_time_ = NAN;
};

/// The --view flag of `run` and `resume`.
void add_view_flag(Command& command, bool& wanted);

/// Calls `work` with a window if one is wanted, and else with null.
Exit with_window(bool wanted, const std::function<Exit(LiveWindow*)>& work);

}  // namespace tucana::app
