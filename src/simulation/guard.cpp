#include "simulation/guard.hpp"

#include <algorithm>
#include <cmath>

namespace tucana {
namespace {

/// Default settings lose less than this in a crossing time; a jump of 20 times as much is an accident.
constexpr double promised_rate = 1e-6, accident = 20 * promised_rate;
/// A modest error that steps four times shorter have not cured is not theirs, and not worth more time.
constexpr std::int64_t enough_halvings = 2;
/// Halved steps need two checks to cover the interval that failed.
constexpr std::int64_t shortest_hold = 2;
constexpr std::int64_t longest_hold = 64;

double redo_limit(const Guard& guard, const JumpLimits& limits) {
  return std::min(std::max(limits.redo, guard.tolerated), limits.give_up);
}

}  // namespace

JumpLimits jump_limits(const EngineSettings& settings, double max_error) {
  // Changing the leapfrog's step spoils its time symmetry, so that is a last resort.
  if (settings.scheme == Scheme::leapfrog) return {.redo = max_error, .give_up = max_error};
  const int order = settings.scheme == Scheme::hermite4 ? 4 : 6;
  const double from_eta = std::pow(settings.eta / default_eta(settings.scheme), order);
  const double from_precision = settings.precision == Precision::single ? 10 : 1;
  const double allowance = std::max(from_eta, from_precision);
  return {.redo = std::min(accident * allowance, max_error),
          .give_up = max_error,
          .rate = promised_rate * allowance};
}

JumpLimits keeping_the_rate(JumpLimits limits, const Standing& standing) {
  // What earlier intervals have left unused may be spent, and half of the first crossing time's share at
  // once.
  const double granted = limits.rate * std::max(standing.elapsed, (1 + standing.elapsed) / 2);
  const double allowed = std::max(granted - std::abs(standing.error), limits.rate * standing.interval / 2);
  if (standing.halvings < enough_halvings) limits.redo = std::min(limits.redo, allowed);
  return limits;
}

Guard::Verdict Guard::judge(double jump, const JumpLimits& limits) const {
  if (jump <= redo_limit(*this, limits)) return Verdict::keep;
  // Rounding in a very hard binary makes jumps of this size, and more steps only add to it.
  if (halvings >= enough_halvings && jump <= std::min(10 * limits.redo, limits.give_up / 4))
    return Verdict::keep;
  if (halvings < max_halvings) return Verdict::redo;
  return jump <= limits.give_up ? Verdict::keep : Verdict::give_up;
}

void Guard::note_kept(double jump, const JumpLimits& limits) {
  if (jump > redo_limit(*this, limits)) {
    tolerated = 4 * jump;
  } else if (jump < tolerated / 16) {
    tolerated /= 2;
  }
  if (on_trial) next_hold = std::max(next_hold / 2, shortest_hold);
  on_trial = halvings > 0 && --hold <= 0;
  if (on_trial) {
    --halvings;
    hold = next_hold;
  }
}

void Guard::note_redo() {
  if (on_trial) next_hold = std::min(2 * next_hold, longest_hold);
  on_trial = false;
  hold = next_hold;
  ++halvings;
}

double Guard::step_factor() const { return std::ldexp(1.0, -static_cast<int>(halvings)); }

}  // namespace tucana
