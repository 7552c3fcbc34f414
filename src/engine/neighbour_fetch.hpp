#pragma once

#include "engine/step_loop.hpp"
#include "shared/interrupt.h"
#include "subsystems/subsystem_table.hpp"

namespace tucana {

/// What the kernels of interrupt.cl need to know of a clock that is paused.
inline shared::Interrupt interrupt_at(const shared::Clock& clock) {
  return {.now = instant_of(clock).since_sync, .longest_exponent = std::ilogb(clock.longest_step)};
}

/// Fetches stars from the device as they are at the clock's time. What it returns lasts until the next call.
class NeighbourFetch {
 public:
  NeighbourFetch(StepLoop& loop, const StepDesign& design);

  /// `star` first, then those that can have a say in its interrupt: the nearest, and heavy ones that pull as
  /// hard.
  std::span<const shared::FetchedStar> around(int star, const SubsystemTable& table,
                                              const shared::Parameters& parameters);
  /// All that are not gone.
  std::span<const shared::FetchedStar> everyone(const SubsystemTable& table,
                                                const shared::Parameters& parameters);

 private:
  std::span<shared::FetchedStar> fetch(int star, bool everyone, const SubsystemTable& table,
                                       const shared::Parameters& parameters);

  StepLoop& loop_;
  bool lists_hold_all_;  ///< that are near a star, which they do not if there are tracers
  Kernel<shared::Interrupt, Mirror<shared::FetchedStar>, shared::Parameters, StepBuffers> fetch_;
  Mirror<shared::FetchedStar> fetched_;
};

}  // namespace tucana
