#pragma once

#include <functional>

#include "command.hpp"
#include "gravity/device_team.hpp"
#include "live_window.hpp"
#include "output/run.hpp"
#include "output/stop_signals.hpp"
#include "progress_line.hpp"

namespace tucana::app {

/// The options of a run that were given on the command line.
class GivenOptions {
 public:
  /// Declares those that `wanted` picks. The command keeps referring to this object.
  void declare(Command& command, const std::function<bool(const Option&)>& wanted);
  OptionValues values() const;

 private:
  RunSettings judge_;  ///< so that a bad value is refused as it is parsed
  OptionValues values_;
  std::map<std::string, bool> switches_;
};

/// What `run` and `resume` share: signals, the devices, progress, the report and the exit status.
class RunDriver {
 public:
  /// `wall_clock` was started with the command. `window` may be null. `prefers_cpu` is called once the
  /// signals are blocked, so it may start the threads of a driver.
  RunDriver(const RunSettings& settings, const std::function<bool()>& prefers_cpu, Stopwatch wall_clock,
            LiveWindow* window);

  Device& device() { return team_.device(); }
  /// By a signal to any rank.
  bool told_to_stop() const;
  Exit carry_on(Checkpoint run, Simulation& simulation, const RunFolder& folder);

 private:
  ProgressLine progress_;
  Monitor monitor_;
  StopSignals signals_;
  DeviceTeam team_;
  LiveWindow* window_;
};

}  // namespace tucana::app
