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
  /// `masses` must outlive it.
  Regrouper(StepLoop& loop, std::span<const double> masses);

  /// While the clock is paused for reviews. It leaves refresh blocks for the next call of the loop.
  void run(Roster& roster, const GroupRules& rules, const shared::Parameters& parameters,
           std::vector<Event>& events);

 private:
  struct Job {
    Roster& roster;
    const GroupRules& rules;
    shared::Parameters parameters;
    std::vector<Event>& events;
  };

  void review_star(Job& job, int star);
  std::span<const shared::Sighting> sight(const Job& job, int star);
  bool bring_into_step(Job& job, const Scene& scene, std::span<const shared::Sighting> sightings);
  void write_back(Job& job, const Scene& scene, std::span<const shared::Sighting> sightings);
  void send(const Job& job, const std::vector<shared::Edit>& edits);
  void refresh(const Job& job, int level);
  shared::Review review_header(int subject) const;

  StepLoop& loop_;
  std::span<const double> masses_;
  Kernel<shared::Review, Mirror<shared::Sighting>, shared::Parameters, StepBuffers> sight_;
  Kernel<shared::Review, Mirror<shared::Edit>, shared::Parameters, StepBuffers> edit_;
  Mirror<shared::Sighting> sightings_;
  Mirror<shared::Edit> edits_;
  std::map<int, int> new_levels_;  ///< by star; not yet on the device
  std::vector<int> settled_;       ///< stars that this run of reviews has dealt with
};

}  // namespace tucana
