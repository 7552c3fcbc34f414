#pragma once

#include <vector>

#include "core/event.hpp"

namespace tucana {

/// Holds events back until an energy check has passed, since a redo would undo them. `direction` is -1 where
/// time falls, and else 1.
struct EventLog {
  std::vector<Event> pending;
  std::vector<Event> recent_encounters;  ///< the final ones that an engine might still report again

  /// Adds an event, unless it is an encounter that is already there. Returns whether it was added.
  bool add(Event event);
  /// Returns the pending events up to `time`, in order of time.
  std::vector<Event> up_to(double time, double direction) const;
  /// Returns the same, and holds them back no longer.
  std::vector<Event> make_final(double time, double direction);
};

}  // namespace tucana
