#pragma once

#include <map>

#include "engine/neighbour_fetch.hpp"

namespace tucana {

/// Carries out the interrupts that the device asks for: looks at the stars there, lets `interrupt` decide,
/// and writes the changes back. A change touches only the stars of one block.
class InterruptHandler {
 public:
  InterruptHandler(StepLoop& loop, const StepDesign& design);

  struct Job {
    SubsystemTable& table;
    SubsystemRules rules;
    shared::Parameters parameters;
    std::vector<Event> events;  ///< in the engine's frame, with rows for IDs
    std::vector<int> leaving;
  };

  // Both leave blocks that put the forces right for the next call of the loop.

  /// While the clock is paused for interrupts.
  void run(Job& job);
  /// Takes the job's `leaving` stars away. Only at the end of a longest step.
  void remove(Job& job);

 private:
  void begin();
  void send_order(const Job& job, int level);
  void interrupt_star(Job& job, int star);
  void book_mergers(Job& job, const Neighbourhood& neighbourhood, const InterruptResult& result, Vec3 drift);
  bool bring_into_step(Job& job, const Neighbourhood& neighbourhood, const InterruptResult& result,
                       std::span<const shared::FetchedStar> fetched);
  void write_back(Job& job, const Neighbourhood& neighbourhood, const InterruptResult& result,
                  std::span<const shared::FetchedStar> fetched);
  void send(const Job& job, const std::vector<shared::Edit>& edits);
  void recompute_forces(const Job& job, int level);

  StepLoop& loop_;
  bool has_body_sources_;
  NeighbourFetch neighbour_fetch_;
  Kernel<shared::Interrupt, Mirror<shared::Edit>, shared::Parameters, StepBuffers> edit_;
  std::optional<Kernel<shared::Interrupt, shared::MassMove, shared::Parameters, StepBuffers>> move_mass_;
  Mirror<shared::Edit> edits_;
  std::map<int, int> new_levels_;  ///< by star; not yet on the device
  bool sources_changed_ = false;
  std::vector<int> settled_;  ///< stars that this run of interrupts has dealt with
};

}  // namespace tucana
