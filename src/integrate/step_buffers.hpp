#pragma once

#include "core/state.hpp"
#include "device/mirror.hpp"
#include "gravity/sum_buffers.hpp"
#include "integrate/step_design.hpp"
#include "step_state.h"

namespace tucana {

/// The device's side of an integration.
struct StepBuffers {
  using Clock = shared::Clock;
  using Counters = shared::Counters;
  using FarForce = shared::FarForce;
  using Outcome = shared::Outcome;
  using Prediction = shared::Prediction;
  using Search = shared::Search;
  using Piece = shared::Piece;
  using StoredMotion = shared::StoredMotion;
  using SumScalar = shared::SumScalar;

  StepBuffers(Device& owner, const StepDesign& design);

  /// The clock as the device last reported it.
  Clock& host_clock() { return clock.host().front(); }

  /// Puts the stars there, with no forces yet, at the start of an era. The counts of steps go on.
  void start(const Particles& stars, double time, double era);
  void forget_shortest_steps();

  /// Between blocks. The arrays have the same form on every device.
  void save(State& state);
  void restore(const State& state);

  /// In the order of the kernels' parameters.
  void for_each(const auto& visit) const {
#define VISIT(Type, name) visit(name);
    STEP_BUFFERS(VISIT)
#undef VISIT
  }

  Device& device;
  int wanted_neighbours;
  std::size_t list_capacity;
#define DECLARE(Type, name) Mirror<Type> name{device, #name, 0, host_memory<Type>};
  template <class T>
  static constexpr HostMemory host_memory =
      std::is_same_v<T, Clock> ? HostMemory::pinned : HostMemory::pageable;
  STEP_BUFFERS(DECLARE)
#undef DECLARE

 private:
  void write_far_forces(const std::vector<FarForce>& forces);
};

}  // namespace tucana
