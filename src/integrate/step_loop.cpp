#include "integrate/step_loop.hpp"

#include <algorithm>
#include <array>

namespace tucana {

StepLoop::StepLoop(Device& device, const StepDesign& design)
    : buffers(device, design),
      design_(design),
      timed_(device.options().timing),
      program_(device, "steps.cl", design.defines),
      advance_(program_, "advance") {
  if (design.spread_groups > 0) spread_.emplace(program_, "spread");
}

void StepLoop::run(shared::Parameters parameters) {
  const shared::Clock& clock = buffers.host_clock();
  parameters.call = clock.call + 1;
  parameters.timed = timed_ ? 1 : 0;
  const auto group_size = static_cast<std::size_t>(design_.shape.group_size);
  const Grid advance_grid{static_cast<std::size_t>(design_.advance_groups), group_size};
  const Grid spread_grid{static_cast<std::size_t>(design_.spread_groups), group_size};

  // Launches past a pause are wasted, and so is the device while the host looks: start with few, then more.
  constexpr int most_ahead = 64;
  int ahead = 4;
  do {
    for (int k = 0; spread_ && k < ahead; ++k) {
      advance_(advance_grid, parameters, buffers);
      (*spread_)(spread_grid, parameters, buffers);
    }
    advance_(advance_grid, parameters, buffers);
    buffers.clock.download();
    if (spread_ && clock.status == shared::handed_over) (*spread_)(spread_grid, parameters, buffers);
    ahead = std::min(2 * ahead, most_ahead);
  } while (clock.status == shared::handed_over);
  if (timed_) report_phases();
}

void StepLoop::report_phases() {
  // The row of the idle phase counts blocks of near steps alone.
  const bool split = design_.shape.sum.neighbours;
  const std::array<const char*, shared::phase_count> names{
      "near steps", split ? "near steps, predict" : "predict", split ? "far force" : "force",
      split ? "far steps" : "correct", "commit, next block"};
  shared::Clock& clock = buffers.host_clock();
  for (int phase = 0; phase < shared::phase_count; ++phase) {
    advance_.add_phase(
        {.name = names[phase],
         .calls = static_cast<std::uint64_t>(std::exchange(clock.phase_calls[phase], 0)),
         .seconds = static_cast<double>(std::exchange(clock.phase_time[phase], 0)),
         .interactions = phase == shared::sum_phase ? std::exchange(clock.narrow_pairs, 0) : 0});
  }
  if (spread_) spread_->count_interactions(std::exchange(clock.wide_pairs, 0));
  buffers.clock.upload();
}

}  // namespace tucana
