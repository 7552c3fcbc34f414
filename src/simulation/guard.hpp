#pragma once

#include <cmath>
#include <cstdint>

#include "engine/settings.hpp"

namespace tucana {

/// For the jump in the cluster's energy error between two checks.
struct JumpLimits {
  double redo = 0;         ///< above this, shorter steps are tried
  double give_up = 0;      ///< above this even with the shortest steps, the run stops
  double rate = INFINITY;  ///< of the error that the settings promise, per crossing time
};

/// `settings` are those in force. An error that coarse settings account for is the user's choice, and is
/// not redone unless it passes `max_error`.
JumpLimits jump_limits(const EngineSettings& settings, double max_error);

/// How a run stands at a check. Times are in units of the stars' own crossing time.
struct Standing {
  double elapsed = 0, interval = 0;  ///< since the start, and since the last check
  double error = 0;                  ///< of the cluster's energy at the last check
  std::int64_t halvings = 0;         ///< of the steps
};

/// Tighter limits for a run whose error is about to outgrow the rate that its settings promise.
JumpLimits keeping_the_rate(JumpLimits limits, const Standing& standing);

/// Decides which intervals are redone, and how short the steps are. It sees only the jumps, never a clock,
/// so its decisions repeat exactly.
struct Guard {
  enum class Verdict { keep, redo, give_up };
  static constexpr std::int64_t max_halvings = 4;

  std::int64_t halvings = 0;   ///< of the steps
  std::int64_t hold = 0;       ///< checks still to pass before the steps are doubled
  std::int64_t next_hold = 2;  ///< grows while longer steps keep failing
  bool on_trial = false;       ///< the steps were doubled at the last check
  double tolerated = 0;        ///< raised by jumps that the shortest steps did not cure

  Verdict judge(double jump, const JumpLimits& limits) const;
  void note_kept(double jump, const JumpLimits& limits);
  void note_redo();
  double step_factor() const;
};

}  // namespace tucana
