#pragma once

#include "integrate/groups/roster.hpp"
#include "integrate/step_loop.hpp"
#include "regroup.h"

namespace tucana {

/// What the kernels of regroup.cl need to know of a clock that is paused.
inline shared::Review review_at(const shared::Clock& clock) {
  return {.now = instant_of(clock).in_era, .era_exponent = std::ilogb(clock.era)};
}

/// Fetches stars from the device as they are at the clock's time. What it returns lasts until the next call.
class Lookout {
 public:
  Lookout(StepLoop& loop, const StepDesign& design);

  /// `star` first, then those that can have a say in its review: the nearest, and heavy ones that pull as
  /// hard.
  std::span<const shared::Sighting> around(int star, const Roster& roster,
                                           const shared::Parameters& parameters);
  /// All that are not gone.
  std::span<const shared::Sighting> everyone(const Roster& roster, const shared::Parameters& parameters);

 private:
  std::span<shared::Sighting> fetch(int star, bool everyone, const Roster& roster,
                                    const shared::Parameters& parameters);

  StepLoop& loop_;
  bool lists_hold_all_;  ///< that are near a star, which they do not if there are tracers
  Kernel<shared::Review, Mirror<shared::Sighting>, shared::Parameters, StepBuffers> sight_;
  Mirror<shared::Sighting> sightings_;
};

}  // namespace tucana
