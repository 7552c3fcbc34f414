#pragma once

#include <functional>

#include "core/stopwatch.hpp"
#include "engine/engine.hpp"
#include "run/checkpoint.hpp"

namespace tucana {

/// Even the shortest steps could not keep the error within --max-error. The last good state is saved.
class AccuracyError : public Error {
 public:
  using Error::Error;
};

/// How a run meets the world outside.
struct Monitor {
  Notify notify = ignore_message;
  /// Called at every pause.
  std::function<void(const Checkpoint&)> progress = [](const Checkpoint& /*run*/) {};
  /// If set, it is called before each stretch of steps and may take a glimpse. It returns the time at which
  /// it would like the next pause, which has no effect on the results.
  std::function<double(const Checkpoint&, Engine&)> watch;
  std::function<bool()> stop_requested = [] { return false; };
  Stopwatch wall_clock;  ///< against which --wall-limit counts
};

/// For a new run with resolved `settings`: changes its stars as they ask, makes the integrator, and writes
/// that one's automatic choices into the settings.
std::unique_ptr<Engine> prepare_run(Device& device, RunSettings& settings, Input& input,
                                    const Notify& notify);

/// Carries `run` on to its end, or until it is told to stop or is out of time, and writes its folder.
/// `integrator` is newly made from the run's stars and settings. Returns the run as it then is, without
/// the integrator's state.
Checkpoint simulate(Checkpoint run, Engine& integrator, const RunFolder& folder, const Monitor& monitor = {});

}  // namespace tucana
