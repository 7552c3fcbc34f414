#pragma once

#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "run/folder.hpp"
#include "run/guard.hpp"

namespace tucana {

/// An interval that failed its check, and how the user is told.
struct Setback {
  std::string cause;  ///< names the time
  double jump = 0;    ///< infinite if the integrator itself failed
  std::vector<StarStep> shortest;

  /// For redos.csv. `time` is where the redo starts.
  std::string row(double time, double step_factor) const;
  std::string redo_note(const EngineSettings& settings, double step_factor) const;
  std::string give_up_note(const EngineSettings& settings, const JumpLimits& limits, double good_time,
                           const RunFolder& folder) const;
};

}  // namespace tucana
