#pragma once

#include <optional>

#include "device/kernel.hpp"
#include "integrate/step_buffers.hpp"
#include "integrate/step_design.hpp"

namespace tucana {

/// Keeps the device busy with the kernels of steps.cl until its clock pauses.
class StepLoop {
 public:
  StepLoop(Device& device, const StepDesign& design);

  /// Afterwards `buffers.host_clock()` says where the clock stands, and why it paused.
  void run(shared::Parameters parameters);

  const Program& program() const { return program_; }
  Grid grid(std::size_t groups) const { return {groups, static_cast<std::size_t>(design_.shape.group_size)}; }
  /// The snap needs a second refresh, once every acceleration is right.
  int refreshes_after_change() const { return design_.order == 6 ? 2 : 1; }

  StepBuffers buffers;

 private:
  void enqueue_turn(const shared::Parameters& parameters);
  void report_phases();

  const StepDesign& design_;
  bool timed_;
  Program program_;
  Kernel<shared::Parameters, StepBuffers> advance_;
  std::optional<Kernel<shared::Parameters, StepBuffers>> spread_;
};

}  // namespace tucana
