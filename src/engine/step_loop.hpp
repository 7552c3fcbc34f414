#pragma once

#include <array>
#include <optional>

#include "device/kernel.hpp"
#include "engine/step_buffers.hpp"
#include "engine/step_design.hpp"
#include "gravity/mailbox.hpp"
#include "gravity/shared_pass.hpp"
#include "gravity/tree.hpp"
#include "shared/sharing.h"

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
  int recomputes_after_change() const { return design_.order == 6 ? 2 : 1; }

  StepBuffers buffers;

 private:
  using AdvanceKernel = Kernel<shared::Parameters, shared::Sharing, cl_mem, StepBuffers>;
  using SpreadKernel = Kernel<shared::Parameters, shared::Sharing, StepBuffers>;

  void enqueue_spread(const shared::Parameters& parameters, shared::Sharing sharing);
  /// The kernel leaves a copy of the clock in `report`, if there is one.
  void enqueue_advance(const shared::Parameters& parameters, shared::Sharing sharing,
                       cl_mem report = nullptr);
  /// Merely having the code for tides slows the blocks of an NVIDIA card by a seventh, so a second program
  /// has it.
  bool has_two_programs() const { return design_.shape.nvidia && design_.shape.sum.neighbours; }
  /// A device with no wide passes shares narrow ones.
  int shared_way() const { return design_.shape.vectors ? shared::narrow_pass : shared::wide_pass; }
  /// Otherwise the targets of a pass are the first stars in the order.
  bool lists_targets() const { return design_.shape.sum.neighbours || design_.indexed_sources; }
  SharedPass::Setting setting(const shared::Parameters& parameters) const;
  shared::Sharing sharing(const shared::Parameters& parameters);
  void sum_shared_batch(const shared::Parameters& parameters);
  /// Returns once that launch has reported its clock.
  void advance_and_wait(const shared::Parameters& parameters, shared::Sharing sharing);
  void sum_by_tree(const shared::Parameters& parameters);
  void report_phases();

  const StepDesign& design_;
  shared::Clock* clock_ = &buffers.host_clock();  ///< to reach it without waiting for its upload
  bool timed_;
  PassBuffers pass_buffers_;
  SharedPass shared_;
  std::optional<Tree> tree_;
  double shared_pairs_ = 0;  ///< since the last report
  Program program_;
  AdvanceKernel advance_;
  std::optional<AdvanceKernel> advance_with_tides_;
  std::optional<SpreadKernel> spread_;
  std::array<std::optional<Kernel<shared::Parameters, StepBuffers>>, 2>
      near_steps_;  ///< without and with tides
  Mailbox report_;
};

}  // namespace tucana
