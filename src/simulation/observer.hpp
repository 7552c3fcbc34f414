#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/event.hpp"
#include "engine/engine.hpp"
#include "physics/snapshot.hpp"

namespace tucana {

/// An interval that failed its energy check.
struct Redo {
  std::string cause;  ///< names the time
  double jump = 0;    ///< infinite if the engine itself failed
  std::vector<StarStep> shortest_steps;
};

/// Hears what a simulation does, and has no say in it.
class Observer {
 public:
  virtual ~Observer() = default;

  /// These events, in order of time, will never be undone.
  virtual void events_are_final(std::span<const Event> /*events*/) {}
  /// A check has passed, and the processes have acted. The simulation's tally is that of `snapshot`.
  virtual void check_passed(const std::shared_ptr<const Snapshot>& /*snapshot*/) {}
  /// From now on, the simulation goes back no further than this.
  virtual void rollback_point_set() {}
  /// All since the rollback point is undone.
  virtual void rolled_back() {}
  /// The steps have been halved after that, and the interval is about to be redone.
  virtual void redo_begins(const Redo& /*redo*/) {}
  /// The check at a caller's end time has failed, and the simulation is about to roll back for the first
  /// time.
  virtual void end_fails() {}
};

}  // namespace tucana
