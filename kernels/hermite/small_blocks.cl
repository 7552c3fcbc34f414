// Most blocks have so few stars that one turn of the scheduling work-group takes them all. No other star then
// needs their old state, so they replace it at once. The group sorts them and plans the next block in its
// local memory, and the block needs no commit phase.
#pragma once
#include "hermite/block_clock.cl"

/// The last warp schedules, since it is the one that most often has no star.
INLINE bool is_scheduling_item(void) { return item_in_group() == GROUP_SIZE - WARP_SIZE; }

INLINE bool is_small_block(const local Plan* plan) {
  return plan->phase == near_phase & plan->kind == ordinary_block & plan->active <= WARPS & !plan->predicted;
}

/// Before a series of small blocks, which can only reorder these stars.
INLINE void load_deepest_stars(const StepBuffers* buffers, local Workspace* w) {
  if (item_in_group() < min(WARPS, w->clock.at_or_below[0]))
    w->small_block_stars[item_in_group()] = active_stars(buffers)[item_in_group()];
  group_barrier();
}

/// How many stars of the block have arrived below this level, or on it from before this active index.
INLINE int count_ahead_of(const local Workspace* w, int level, int active_index) {
  int count = 0;
  UNROLLED
  for (int k = 0; k < WARPS; ++k) count += w->small_block_levels[k] + (k < active_index) > level;
  return count;
}

/// As end_block() and plan_block(), for a block that had no news.
INLINE void plan_after_small_block(const StepBuffers* buffers, local Workspace* w) {
  local Clock* clock = &w->clock;
  const int step_level = clock->deepest_level, top_level = clock->plan.top_level;
  int deepest = 0;
  UNROLLED
  for (int k = 0; k < WARPS; ++k) deepest = max(deepest, w->small_block_levels[k]);
  count_work(&buffers->p, clock, 0);
  move_clock(clock, step_level);
  clock->deepest_level = deepest;
  ROLLED
  for (int level = max(deepest, step_level); level > top_level; --level)
    clock->at_or_below[level] = count_ahead_of(w, level, WARPS);
  w->is_planned = 1;
  if (deepest > last_level | has_run_long(clock))
    return pause_with(clock, deepest > last_level ? failed : yield);
  plan_block(buffers, w, ordinary_block);
}

/// Once `small_block_levels` has the level of each star, and -1 for each item that has none. Returns the size
/// of the next block if that is small too, and otherwise 0. A block with news is left to the commit phase.
INLINE int end_small_block(const StepBuffers* buffers, local Workspace* w, BlockTime time, bool has_star,
                           Arrival arrival) {
  const local Plan* plan = &w->clock.plan;
  if (w->has_news) {
    if (has_star) arrive(buffers, plan, item_in_group(), arrival);
    if (is_scheduling_item()) w->is_planned = 0;
    return 0;
  }
  if (has_star) {
    const int place = count_ahead_of(w, arrival.level, item_in_group());
    active_stars(buffers)[place] = w->small_block_stars[place] = arrival.star;
    publish(buffers, time, arrival);
  }
  if (is_scheduling_item()) plan_after_small_block(buffers, w);
  group_barrier();
  return is_small_block(plan) ? plan->active : 0;
}
