#pragma once

#include <map>

#include "integrate/groups/roster.hpp"
#include "integrate/step_loop.hpp"
#include "regroup.h"

namespace tucana {

/// Carries out the reviews that the device asks for: looks at the stars there, lets `review` decide, and
/// writes the changes back. A change touches only the stars of one block.
class Regrouper {
 public:
  Regrouper(StepLoop& loop, const StepDesign& design);

  struct Job {
    Roster& roster;
    GroupRules rules;
    shared::Parameters parameters;
    std::vector<Event> events;  ///< in the integrator's frame, with rows for IDs
    std::vector<int> leaving;
  };

  // Both leave blocks that put the forces right for the next call of the loop.

  /// While the clock is paused for reviews.
  void run(Job& job);
  /// Takes the job's `leaving` stars away. Only at the end of an era.
  void remove(Job& job);

 private:
  void finish(const Job& job);
  void review_star(Job& job, int star);
  std::span<shared::Sighting> sight(const Job& job, int star, bool everyone);
  void book_mergers(Job& job, const Scene& scene, const Findings& findings, Vec3 drift);
  bool bring_into_step(Job& job, const Scene& scene, const Findings& findings,
                       std::span<const shared::Sighting> sightings);
  void write_back(Job& job, const Scene& scene, const Findings& findings,
                  std::span<const shared::Sighting> sightings);
  void send(const Job& job, const std::vector<shared::Edit>& edits);
  void refresh(const Job& job, int level);
  shared::Review review_header(int subject = 0, bool everyone = false) const;

  StepLoop& loop_;
  bool lists_hold_all_;  ///< that are near a star, which they do not if there are tracers
  Kernel<shared::Review, Mirror<shared::Sighting>, shared::Parameters, StepBuffers> sight_;
  Kernel<shared::Review, Mirror<shared::Edit>, shared::Parameters, StepBuffers> edit_;
  std::optional<Kernel<shared::Review, shared::Bequest, shared::Parameters, StepBuffers>> bequeath_;
  Mirror<shared::Sighting> sightings_;
  Mirror<shared::Edit> edits_;
  std::map<int, int> new_levels_;  ///< by star; not yet on the device
  bool masses_changed_ = false;
  std::vector<int> settled_;  ///< stars that this run of reviews has dealt with
};

}  // namespace tucana
