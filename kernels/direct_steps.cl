// Steps on which every star feels every other.
#pragma once
#include "levels.cl"
#include "watch.cl"

/// Takes targets `first` to `end` of the batch through the block.
INLINE void finish_direct_steps(const Stage* stage, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  for (; first < end; first += TEAMS) {
    const bool has_star = item_in_group() < min(TEAMS, end - first);
    const int slot = plan->pass.first + first + (has_star ? item_in_group() : 0);
    const int star = active_stars(stage)[slot];
    const bool team_is_busy = first + team_in_group() < end;
    const int team_target = team_is_busy ? first + team_in_group() : first;
    const int team_star = active_stars(stage)[plan->pass.first + team_target];
    sum_tides(stage, w, team_star, 0, team_is_busy);
    sum_contacts(stage, w, team_star, stage->placed_stars, stage->p.sources, team_is_busy);
    const Motion m0 = load_motion(stage->motion + star);
    const Link link = stage->links[TIGHT_GROUPS ? star : 0];

    total_partials(stage, w, team_target);
    group_barrier();
    if (has_star) {
      const Force force = with_field(
          stage, plan, star, with_quadrupoles(stage, w, team_force(w, pass_totals, ORDER), ORDER), false);
      int level, wanted_level;
      const Motion m1 =
          take_step(stage, plan, m0, force, force, team_extra(w, pass_totals), &level, &wanted_level);
      level = watch_star(stage, w, slot, star, link, m1, force,
                         max(level, level_of(plan, field_step(stage, plan, m1))));
      arrive(stage, plan, slot, star, m1, level, wanted_level);
    }
    group_barrier();
  }
}
