#include "engine/step_loop.hpp"

#include <algorithm>
#include <array>

namespace tucana {

StepLoop::StepLoop(Device& device, const StepDesign& design)
    : buffers(device, design),
      design_(design),
      timed_(device.options().timing),
      pass_buffers_{&buffers.sources,      lists_targets() ? &buffers.targets : &buffers.order,
                    &buffers.partials,     &buffers.searches,
                    &buffers.found_counts, &buffers.found_members},
      shared_(device, shared_way() == shared::wide_pass ? design.wide_shape : design.shape, pass_buffers_),
      program_(device, "hermite/steps.cl", design.defines(design.shape, !has_two_programs())),
      advance_(program_, "advance"),
      report_(device, design.shape, "report", sizeof(shared::Clock)) {
  if (!design.shape.resident) {
    spread_.emplace(program_, "spread");
  } else if (design.spread_groups > 0) {
    spread_.emplace(Program(device, "force/wide_pass.cl", design.defines(design.wide_shape, false)),
                    "spread");
  }
  if (design.has_tree()) tree_.emplace(device, design.shape.sum, pass_buffers_, buffers.motion.size());

  // Some drivers finish compiling at the first launch. That is build time, so spend it now, on a paused
  // clock.
  const Stopwatch stopwatch;
  buffers.host_clock().status = shared::reached;
  buffers.clock.upload();
  const shared::Parameters parameters = design.parameters(1);
  const shared::Sharing how = sharing(parameters);
  enqueue_spread(parameters, how);
  enqueue_advance(parameters, how);
  device.context().finish();
  device.context().profiler.add_build(stopwatch.seconds());
}

void StepLoop::enqueue_spread(const shared::Parameters& parameters, shared::Sharing sharing) {
  const Grid wide{static_cast<std::size_t>(design_.spread_groups),
                  static_cast<std::size_t>(design_.wide_shape.group_size)};
  if (spread_) (*spread_)(wide, parameters, sharing, buffers);
  if (design_.near_groups == 0) return;
  const bool has_tides = parameters.had_subsystems != 0;
  auto& near_steps = near_steps_[has_tides ? 1 : 0];
  if (!near_steps) {
    near_steps.emplace(
        Program(buffers.device, "hermite/wide_near_steps.cl", design_.defines(design_.near_shape, has_tides)),
        "spread_near_steps");
  }
  (*near_steps)({static_cast<std::size_t>(design_.near_groups),
                 static_cast<std::size_t>(design_.near_shape.group_size)},
                parameters, buffers);
}

void StepLoop::enqueue_advance(const shared::Parameters& parameters, shared::Sharing sharing, cl_mem report) {
  const bool needs_tides = has_two_programs() && parameters.had_subsystems != 0;
  if (needs_tides && !advance_with_tides_)
    advance_with_tides_.emplace(
        Program(buffers.device, "hermite/steps.cl", design_.defines(design_.shape, true)), "advance");
  (needs_tides ? *advance_with_tides_ : advance_)(grid(design_.advance_groups), parameters, sharing, report,
                                                  buffers);
}

SharedPass::Setting StepLoop::setting(const shared::Parameters& parameters) const {
  // The far step that follows a target's sum costs about four near steps.
  const shared::Costs& costs = parameters.costs;
  return {.limits = parameters.limits[shared_way()],
          .softening2 = parameters.softening2,
          .list_capacity = parameters.list_capacity,
          .chores = 4 * costs.step / (costs.pair * std::max(parameters.sources, 1))};
}

shared::Sharing StepLoop::sharing(const shared::Parameters& parameters) {
  return {.least_targets = shared_.least_targets(setting(parameters)), .way = shared_way()};
}

/// The batch is that of batch_of() in step_buffers.cl.
void StepLoop::sum_shared_batch(const shared::Parameters& parameters) {
  const shared::Plan& plan = buffers.host_clock().plan;
  if (plan.pass.first == 0) {
    const bool split = design_.shape.sum.neighbours;
    shared_.begin(plan.pass, setting(parameters),
                  plan.target_list + (lists_targets() ? 0 : parameters.off_clock),
                  !split || buffers.counters.read().front().needs_remainders != 0);
    shared_pairs_ += static_cast<double>(plan.pass.targets) * parameters.sources;
  }
  shared_.sum(plan.pass);
}

void StepLoop::sum_by_tree(const shared::Parameters& parameters) {
  const shared::Plan& plan = buffers.host_clock().plan;
  if (plan.pass.first == 0) {
    tree_->build({.sources = parameters.sources,
                  .mass = design_.source_mass,
                  .opening_angle = parameters.opening_angle,
                  .seed = std::bit_cast<std::uint64_t>(plan.sync_time + plan.now)});
    tree_->sort_targets(plan.target_list, plan.pass.targets);
  }
  shared::BatchJob job{
      .softening2 = parameters.softening2, .list_capacity = parameters.list_capacity, .pass = plan.pass};
  job.pass.first += plan.target_list;
  tree_->walk(job);
}

void StepLoop::advance_and_wait(const shared::Parameters& parameters, shared::Sharing sharing) {
  report_.expect(sizeof(shared::Clock));
  enqueue_advance(parameters, sharing, report_.buffer());
  report_.request();
  *clock_ = *report_.receive<shared::Clock>();
}

void StepLoop::run(shared::Parameters parameters) {
  const shared::Clock& clock = *clock_;
  buffers.forget_order();
  parameters = buffers.complete(parameters);
  parameters.call = clock.call + 1;
  parameters.timed = timed_ ? 1 : 0;

  const shared::Sharing how = sharing(parameters);
  advance_and_wait(parameters, how);
  // Launches past a pause are wasted, and so is the device while the host looks: start with one, then more.
  const int most_ahead = spread_ || design_.near_groups > 0 ? 64 : 1;
  for (int ahead = 1; clock.status == shared::handed_over;) {
    if (shared::is_for_host(clock.plan, how)) {
      if (clock.plan.way == shared::tree_pass) {
        sum_by_tree(parameters);
      } else {
        sum_shared_batch(parameters);
      }
      shared::Sharing summed = how;
      summed.is_summed = 1;
      advance_and_wait(parameters, summed);
      ahead = 1;
      continue;
    }
    ahead = std::min(2 * ahead, most_ahead);
    for (int turn = 1; turn < ahead; ++turn) {
      enqueue_spread(parameters, how);
      enqueue_advance(parameters, how);
    }
    enqueue_spread(parameters, how);
    advance_and_wait(parameters, how);
  }
  if (timed_) report_phases();
}

void StepLoop::report_phases() {
  const bool split = design_.shape.sum.neighbours;
  const std::array<const char*, shared::phase_count> names{"idle",
                                                           "predict",
                                                           "near steps",
                                                           split ? "far force" : "force",
                                                           split ? "far steps" : "correct",
                                                           "commit, next block"};
  shared::Clock& clock = buffers.host_clock();
  clock.pairs[shared_way()] -= std::exchange(shared_pairs_, 0);
  for (int phase = 0; phase < shared::phase_count; ++phase) {
    advance_.add_phase({.name = names[phase],
                        .calls = static_cast<std::uint64_t>(std::exchange(clock.phase_calls[phase], 0)),
                        .seconds = static_cast<double>(std::exchange(clock.phase_time[phase], 0)),
                        .interactions = phase == shared::sum_phase
                                            ? std::exchange(clock.pairs[shared::narrow_pass], 0)
                                            : 0});
  }
  if (spread_) spread_->count_interactions(std::exchange(clock.pairs[shared::wide_pass], 0));
  buffers.clock.upload();
}

}  // namespace tucana
