// Steps on which every star feels every other.
#pragma once
#include "levels.cl"

/// Takes targets `first` to `end` of the batch through the block.
INLINE void finish_direct_steps(const Stage* stage, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  for (; first < end; first += TEAMS) {
    const bool has_star = item_in_group() < min(TEAMS, end - first);
    const int slot = plan->pass.first + first + (has_star ? item_in_group() : 0);
    const int star = stage->order[slot];
    const Motion m0 = load_motion(stage->motion + star);

    total_partials(stage, w, 0, first + team_in_group() < end ? first + team_in_group() : -1);
    group_barrier();
    if (has_star) {
      const Force force = team_force(w, 0, ORDER);
      int level, wanted_level;
      const Motion m1 = take_step(stage, plan, m0, force, force, &level, &wanted_level);
      arrive(stage, plan, slot, star, m1, level, wanted_level);
    }
    group_barrier();
  }
}
