// Steps on which every star feels every other.
#pragma once
#include "hermite/levels.cl"
#include "subsystems/interrupt_criteria.cl"

/// Takes targets `first` to `end` of the batch through the block.
INLINE void finish_direct_steps(const StepBuffers* buffers, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  for (; first < end; first += WARPS) {
    const bool has_star = item_in_group() < min(WARPS, end - first);
    const int active_index = plan->pass.first + first + (has_star ? item_in_group() : 0);
    const int star = active_stars(buffers)[active_index];
    const bool warp_is_busy = first + warp_in_group() < end;
    const int warp_target = warp_is_busy ? first + warp_in_group() : first;
    const int warp_star = active_stars(buffers)[plan->pass.first + warp_target];
    sum_tides(buffers, w, warp_star, 0, warp_is_busy, (TidalSums){0});
    sum_contacts(buffers, w, warp_star, buffers->source_stars, buffers->p.sources, warp_is_busy);
    sum_relativity(buffers, w, warp_star, buffers->source_stars, buffers->p.sources, warp_is_busy);
    const Motion m0 = load_motion(buffers->motion + star);
    const Link link = buffers->links[SUBSYSTEMS ? star : 0];

    total_partials(buffers, w, warp_target);
    group_barrier();
    if (has_star) {
      const Force force = with_near_field(
          buffers, plan, star,
          with_relativity(w, with_quadrupoles(buffers, w, warp_force(w, pass_totals, ORDER), ORDER)));
      int level, wanted_level;
      Motion m1 =
          take_step(buffers, plan, m0, force, force, warp_extra(w, pass_totals), &level, &wanted_level);
      book_relativistic_work(buffers, w, star, m1, plan->now - m0.time);
      level = check_for_interrupt(buffers, w, active_index, star, link, m1, force,
                                  max(level, level_of(plan, field_step(buffers, plan, m1))));
      mirror_at_cusp(buffers, plan, star, &m1);
      arrive(buffers, plan, active_index, arrival_of(star, m1, level, wanted_level));
    }
    group_barrier();
  }
}
