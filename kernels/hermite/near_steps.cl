// The neighbour scheme of Ahmad & Cohen (1973). On a near step a star feels its neighbours, and the far force
// is extrapolated. far_steps.cl renews that force and the list.
#pragma once
#include "force/prefetch.cl"
#include "hermite/small_blocks.cl"
#include "subsystems/interrupt_criteria.cl"
#include "subsystems/perturbed_pairs.cl"

INLINE Force extrapolate(const global FarForce* far, double now) {
  const double h = now - far->time;
  const double3 a = LOAD_VECTOR(far->a), j = LOAD_VECTOR(far->j), s = LOAD_VECTOR(far->s);
  return (Force){a + h * (j + 0.5 * h * s), j + h * s, s};
}

INLINE void set_far_level(const StepBuffers* buffers, const local Plan* plan, int star, int old_level,
                          int level) {
  if (level == old_level) return;
  global Counters* counters = news_for_clock(buffers);
  buffers->far[star].step_exponent = plan->longest_exponent - level;
  atomic_dec(counters->far_population + old_level);
  atomic_inc(counters->far_population + level);
}

INLINE void add_target(const StepBuffers* buffers, int list, int star, Search search, double3 x) {
  const int index = list + atomic_inc(&buffers->counters->targets);
  buffers->targets[index] = source_index_of(buffers, star);
  buffers->searches[index] = search;
  if (square(x) > FLOAT_RANGE * FLOAT_RANGE * search.radius * search.radius)
    buffers->counters->wants_remainders = 1;
}

/// Whether a star has been thrown out of an encounter since its last far step, so fast that its pull on all
/// the others can no longer pass for a slow one. The heavier star of a pair can seem so at pericentre, which
/// is the worst moment to cut all steps short.
INLINE bool is_ejected(const Parameters* p, Motion m, Force near, double3 v_at_far_step, double radius) {
  const double v2 = square(m.v);
  if (fastness(p, m.x, m.v) < 4 || square(m.v - v_at_far_step) < v2 / 4) return false;
  const bool coasts = square(m.a) * square(m.a) < v2 / 64 * square(m.j) && !is_bound_by(near);
  return coasts && m.mass * sqrt(v2) > 1000 * p->negligible_energy * p->inverse_mean_mass * radius;
}

/// What the warp of this item's star has summed over its list, and a field that is not far.
INLINE Force near_force(const StepBuffers* buffers, const local Workspace* w, int star) {
  return with_near_field(
      buffers, &w->clock.plan, star,
      with_relativity(w, with_quadrupoles(buffers, w, warp_force(w, near_totals, ORDER), ORDER)));
}

/// Each warp sums all that acts on its star from nearby.
INLINE void sum_near_forces(const StepBuffers* buffers, local Workspace* w, int star, bool is_busy) {
  const double volume = close_volume(buffers, &w->clock.plan, star);
  const int count = is_busy ? buffers->far[star].neighbours : 0;
  const global int* list = buffers->neighbours + (size_t)star * buffers->p.list_capacity;
  const NearSums sums = sum_neighbours(buffers, w, star, list, count, false, volume);
  sum_contacts(buffers, w, star, list, count, sums.suspicious);
  sum_relativity(buffers, w, star, list, count, sums.suspicious);
  sum_tides(buffers, w, star, list, count, sums.tides);
  warp_barrier();  // without it, PoCL 3.1 miscompiles the portable layout
  follow_pair(buffers, w, star, list, count, sums.tides, is_busy);
}

/// Takes a star through the block with those sums. Returns false if its far step is due, and it has become a
/// target. Otherwise it has yet to arrive.
INLINE bool take_near_step(const StepBuffers* buffers, const local Workspace* w, int active_index, int star,
                           Arrival* arrival) {
  const local Plan* plan = &w->clock.plan;
  // Loaded any earlier, these would crowd the sums out of a GPU's registers.
  const Link link = buffers->links[SUBSYSTEMS ? star : 0];
  const Motion m0 = load_motion(buffers->motion + star);
  const Force far = extrapolate(buffers->far + star, plan->now);
  const int far_exponent = buffers->far[star].step_exponent;
  const double3 v_at_far_step = LOAD_VECTOR(buffers->far[star].v);
  Search search = {buffers->far[star].radius, buffers->far[star].look_ahead, active_index};
  const Force near = near_force(buffers, w, star);
  int level, wanted_level;
  Motion m1 = take_step(buffers, plan, m0, add_forces(near, far), near, warp_extra(w, near_totals), &level,
                        &wanted_level);
  book_relativistic_work(buffers, w, star, m1, plan->now - m0.time);
  if (FIELD && !FIELD_IS_FAR) level = max(level, level_of(plan, field_step(buffers, plan, m1)));
  level = check_for_interrupt(buffers, w, active_index, star, link, m1, near, level);
  if (plan->kind == ordinary_block && is_ejected(&buffers->p, m1, near, v_at_far_step, search.radius))
    news_for_clock(buffers)->far_step_for_all = 1;
  if (is_far_step_due(plan, far_exponent)) {
    global Outcome* outcome = buffers->outcomes + active_index;
    store_motion(&outcome->motion, m1);
    outcome->level = level;
    outcome->wanted_level = wanted_level;
    search.wants_tide =
        TIDES && link.subsystem >= 0 && needs_distant_tide(plan, buffers->subsystems + link.subsystem);
    add_target(buffers, 0, star, search, m1.x);
    return false;
  }
  // A star that was kicked must not leave its sphere before its next far step.
  const double leaving2 = quick_ratio(0.25 * search.radius * search.radius, square(m1.v - v_at_far_step));
  const int sooner =
      plan->kind == ordinary_block ? min(level_of(plan, root_exponent(leaving2, 2)), level) : 0;
  const int far_level = level_of(plan, far_exponent);
  set_far_level(buffers, plan, star, far_level, max(far_level, sooner));
  if (!FIELD_IS_FAR) mirror_at_cusp(buffers, plan, star, &m1);
  *arrival = arrival_of(star, m1, max(level, far_level), wanted_level);
  arrival->subsystem = link.subsystem;
  return true;
}

/// Takes the stars in active indices `first` to `end` through the block. If that is small and the group
/// `may_schedule`, it goes on through the small blocks that follow.
INLINE void near_steps(const StepBuffers* buffers, local Workspace* w, int first, int end,
                       const bool may_schedule) {
  const local Plan* plan = &w->clock.plan;
  // The portable layout does without, which keeps its barriers out of conditions.
  const bool is_small = RESIDENT && may_schedule && is_small_block(plan);
  if (is_small) load_deepest_stars(buffers, w);
  while (first < end) {
    const bool has_star = item_in_group() < min(WARPS, end - first);
    const int active_index = first + (has_star ? item_in_group() : 0),
              warp_index = min(first + warp_in_group(), end - 1);
    const int star = is_small ? w->small_block_stars[active_index] : active_stars(buffers)[active_index];
    const int warp_star = is_small ? w->small_block_stars[warp_index] : active_stars(buffers)[warp_index];
    fetch_for_next_steps(buffers, plan, active_index);
    sum_near_forces(buffers, w, warp_star, first + warp_in_group() < end);
    group_barrier();

    const BlockTime time = time_of(plan);
    Arrival arrival = {.level = -1};
    if (has_star && take_near_step(buffers, w, active_index, star, &arrival) && !is_small)
      arrive(buffers, plan, active_index, arrival);
    if (is_small && item_in_group() < WARPS) w->small_block_levels[item_in_group()] = arrival.level;
    group_barrier();
    if (is_small) {
      end = end_small_block(buffers, w, time, has_star, arrival);
    } else {
      first += WARPS;
    }
  }
}
