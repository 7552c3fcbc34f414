#pragma once

#include <array>
#include <bit>
#include <map>
#include <optional>

#include "core/state.hpp"
#include "device/mirror.hpp"
#include "engine/step_design.hpp"
#include "gravity/sum_buffers.hpp"
#include "shared/step_state.h"
#include "subsystems/subsystem_table.hpp"

namespace tucana {

inline Instant instant_of(const shared::Clock& clock) {
  return {clock.origin + static_cast<double>(clock.longest_steps) * clock.longest_step,
          static_cast<double>(clock.tick) * std::ldexp(clock.longest_step, -shared::last_level)};
}

/// Where a star that is gone lies, with no mass.
constexpr Vec3 nowhere{1e15, 1e15, 1e15};

/// Of the longest step that ends at the clock's time.
inline int top_level(const shared::Clock& clock) {
  return clock.tick == 0 ? 0 : shared::last_level - std::countr_zero(static_cast<std::uint64_t>(clock.tick));
}

/// What stars take along into a new start, by row. What is empty starts afresh.
struct KeptSteps {
  std::vector<shared::StoredMotion> motions;  ///< for their derivatives
  std::vector<int> levels;
  std::vector<shared::FarForce> far;
  std::vector<shared::Link> links;  ///< for their progress towards an interrupt
};

/// The device's side of an integration.
struct StepBuffers {
  using Clock = shared::Clock;
  using Counters = shared::Counters;
  using FarField = shared::FarField;
  using FarForce = shared::FarForce;
  using FieldComponent = shared::FieldComponent;
  using GuidingCentreSegment = shared::GuidingCentreSegment;
  using TidalWork = shared::TidalWork;
  using RelativisticWork = shared::RelativisticWork;
  using Impulse = shared::Impulse;
  using Link = shared::Link;
  using SubsystemRecord = shared::SubsystemRecord;
  using Outcome = shared::Outcome;
  using Prediction = shared::Prediction;
  using Search = shared::Search;
  using Piece = shared::Piece;
  using StoredMotion = shared::StoredMotion;
  using SumScalar = shared::SumScalar;

  StepBuffers(Device& owner, const StepDesign& design);

  /// The clock as the device last reported it.
  Clock& host_clock() { return clock.host().front(); }

  /// Puts the stars there, with no forces yet, at the start of a longest step. The counts of steps go on.
  void start(const StarTable& stars, const SubsystemTable& table, double longest_step, KeptSteps kept = {});
  void forget_shortest_steps();
  /// After masses or subsystems have changed: see kernels/hermite/step_buffers.cl.
  void index_sources(const SubsystemTable& table);

  static constexpr int off_the_clock = -1;
  /// Puts stars on other levels, or on or off the clock, and uploads the clock. Those that are on
  /// it must be on level `top` or deeper, and only the stars there cost time.
  void reorder(const std::map<int, int>& new_levels, int top);
  /// The stars on this level or a deeper one, deepest first.
  std::vector<int> stars_from_level(int level);
  /// Starts to fetch the stars from level `top` down, so that the next reorder() need not wait for them. Call
  /// keep_order() once a later transfer has ended, and forget_order() before the clock runs again.
  void prefetch_order(int top);
  void keep_order(int top);
  void forget_order() { kept_order_.reset(); }
  void make_room(int subsystem_records);
  /// If there are no subsystems. Call it only while all stars are in step, when no impulse waits.
  void drop_room_for_tides();
  /// After a sampling block at `now`: the outcomes of all stars on the clock, with the impulses that wait for
  /// them.
  std::vector<Outcome> take_sample(double now);
  /// What post-Newtonian terms have taken from the stars on the clock since take_relativistic_loss(), up to
  /// their last steps or else up to the `sampled` outcomes.
  Loss relativistic_loss(std::span<const Outcome> sampled = {});
  /// Returns that loss, and starts the count afresh. Call it only while all stars are in step.
  Loss take_relativistic_loss();
  /// Returns the parameters with the present numbers of sources, subsystems and stars off the clock.
  shared::Parameters complete(shared::Parameters parameters) const;
  std::vector<SubsystemRecord> read_records(Mirror<SubsystemRecord>& from) const;

  /// Between blocks. The arrays have the same form on every device.
  void save(const StateWriter& file);
  void restore(const StateReader& file, const SubsystemTable& table);

  /// In the order of the kernels' parameters.
  void for_each(const auto& visit) const {
#define VISIT(Type, name) visit(name);
    STEP_BUFFERS(VISIT)
#undef VISIT
  }

  Device& device;
  std::size_t list_capacity = 0;
// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared, and is no expression
#define DECLARE(Type, name) Mirror<Type> name{device, #name, 0, host_memory(#name)};
  /// Those that travel at every interrupt do so in the background, which needs pinned memory.
  static constexpr HostMemory host_memory(std::string_view name) {
    return name == "clock" || name == "order" ? HostMemory::pinned : HostMemory::pageable;
  }
  STEP_BUFFERS(DECLARE)
#undef DECLARE

 private:
  using StarsByLevel = std::array<std::vector<int>, shared::level_count>;

  void write_reaches(const SubsystemTable& table, std::span<const SubsystemRecord> records);
  std::vector<FarForce> first_searches(const StarTable& stars, const SubsystemTable& table,
                                       double longest_step) const;
  void restore_lists(const std::vector<int>& counts, const std::vector<int>& members);
  Slice slice_from_level(int level);
  void make_room_for_tides();
  void size_lists(std::size_t capacity);
  void write_order(const StarsByLevel& stars, int top);
  void write_levels(const std::vector<int>& levels, const std::vector<FarForce>& forces);

  const StepDesign& design_;
  std::optional<std::pair<int, std::vector<int>>> kept_order_;  ///< a level, and the stars from it down
  int sources_;
  int off_clock_ = 0, subsystem_records_ = 0;
};

}  // namespace tucana
