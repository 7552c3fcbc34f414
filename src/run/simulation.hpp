#pragma once

#include <functional>

#include "core/stopwatch.hpp"
#include "integrate/integrator.hpp"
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
  std::function<bool()> stop_requested = [] { return false; };
  Stopwatch wall_clock;  ///< against which --wall-limit counts
};

/// Carries `run` on to its end, or until it is told to stop or is out of time, and writes its folder.
/// `integrator` is newly made from the run's stars and settings. Returns the run as it then is, without
/// the integrator's state.
Checkpoint simulate(Checkpoint run, Integrator& integrator, const RunFolder& folder,
                    const Monitor& monitor = {});

}  // namespace tucana
