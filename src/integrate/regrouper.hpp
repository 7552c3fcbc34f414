#pragma once

#include <map>

#include "integrate/lookout.hpp"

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
  void begin();
  void send_order(const Job& job, int level);
  void review_star(Job& job, int star);
  void book_mergers(Job& job, const Scene& scene, const Findings& findings, Vec3 drift);
  bool bring_into_step(Job& job, const Scene& scene, const Findings& findings,
                       std::span<const shared::Sighting> sightings);
  void write_back(Job& job, const Scene& scene, const Findings& findings,
                  std::span<const shared::Sighting> sightings);
  void send(const Job& job, const std::vector<shared::Edit>& edits);
  void refresh(const Job& job, int level);

  StepLoop& loop_;
  Lookout lookout_;
  Kernel<shared::Review, Mirror<shared::Edit>, shared::Parameters, StepBuffers> edit_;
  std::optional<Kernel<shared::Review, shared::Bequest, shared::Parameters, StepBuffers>> bequeath_;
  Mirror<shared::Edit> edits_;
  std::map<int, int> new_levels_;  ///< by star; not yet on the device
  bool masses_changed_ = false;
  std::vector<int> settled_;  ///< stars that this run of reviews has dealt with
};

}  // namespace tucana
