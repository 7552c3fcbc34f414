#include "run/guard.hpp"

#include <algorithm>
#include <cmath>

namespace tucana {
namespace {

/// Default settings lose about 1e-6 per time unit, so a jump of this size is an accident.
constexpr double accident = 2e-5;
/// Halved steps need two checks to cover the interval that failed.
constexpr std::int64_t least_patience = 2;
constexpr std::int64_t most_patience = 64;

double redo_limit(const Guard& guard, const JumpLimits& limits) {
  return std::min(std::max(limits.redo, guard.tolerated), limits.give_up);
}

}  // namespace

JumpLimits jump_limits(const IntegratorSettings& settings, double max_error) {
  // Changing the leapfrog's step spoils its time symmetry, so that is a last resort.
  if (settings.scheme == Scheme::leapfrog) return {.redo = max_error, .give_up = max_error};
  const int order = settings.scheme == Scheme::hermite4 ? 4 : 6;
  const double from_eta = std::pow(settings.eta / default_eta(settings.scheme), order);
  const double from_precision = settings.precision == Precision::single ? 10 : 1;
  return {.redo = std::min(accident * std::max(from_eta, from_precision), max_error), .give_up = max_error};
}

Guard::Verdict Guard::judge(double jump, const JumpLimits& limits) const {
  if (jump <= redo_limit(*this, limits)) return Verdict::keep;
  if (halvings < max_halvings) return Verdict::redo;
  return jump <= limits.give_up ? Verdict::keep : Verdict::give_up;
}

void Guard::note_kept(double jump, const JumpLimits& limits) {
  if (jump > redo_limit(*this, limits)) {
    tolerated = 4 * jump;
  } else if (jump < tolerated / 16) {
    tolerated /= 2;
  }
  if (on_trial) patience = std::max(patience / 2, least_patience);
  on_trial = halvings > 0 && --hold <= 0;
  if (on_trial) {
    --halvings;
    hold = patience;
  }
}

void Guard::note_redo() {
  if (on_trial) patience = std::min(2 * patience, most_patience);
  on_trial = false;
  hold = patience;
  ++halvings;
}

double Guard::step_factor() const { return std::ldexp(1.0, -static_cast<int>(halvings)); }

}  // namespace tucana
