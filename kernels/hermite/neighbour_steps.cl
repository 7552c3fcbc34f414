// The neighbour scheme of Ahmad & Cohen (1973). On a near step a star feels its neighbours, and the far force
// is extrapolated. On a far step, which is also a near step, a pass finds the true far force and a new list.
#pragma once
#include "force/prefetch.cl"
#include "hermite/levels.cl"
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
  buffers->far[star].step_exponent = plan->longest_exponent - level;
  atomic_dec(buffers->counters->far_population + old_level);
  atomic_inc(buffers->counters->far_population + level);
}

INLINE void add_target(const StepBuffers* buffers, int list, int star, Search search, double3 x) {
  const int index = list + atomic_inc(&buffers->counters->targets);
  buffers->targets[index] = source_index_of(buffers, star);
  buffers->searches[index] = search;
  // Floats alone place the nearest far star to a part in a million while the origin is within 32 radii.
  if (square(x) > 32 * 32 * search.radius * search.radius) buffers->counters->wants_remainders = 1;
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

/// Takes the stars in active indices `first` to `end` through the block. Those whose far step is due become
/// targets.
INLINE void near_steps(const StepBuffers* buffers, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  for (; first < end; first += WARPS) {
    const bool has_star = item_in_group() < min(WARPS, end - first);
    const int active_index = first + (has_star ? item_in_group() : 0);
    const int star = active_stars(buffers)[active_index];
    const int warp_star = active_stars(buffers)[min(first + warp_in_group(), end - 1)];
    const int count = first + warp_in_group() < end ? buffers->far[warp_star].neighbours : 0;
    const global int* list = buffers->neighbours + (size_t)warp_star * buffers->p.list_capacity;
    fetch_for_next_steps(buffers, plan, active_index);

    const NearSums sums = sum_neighbours(buffers, w, warp_star, list, count, false);
    sum_contacts(buffers, w, warp_star, list, count, sums.suspicious);
    sum_relativity(buffers, w, warp_star, list, count, sums.suspicious);
    sum_tides(buffers, w, warp_star, list, count, sums.tides);
    if (first + warp_in_group() < end) follow_pair(buffers, w, warp_star, list, count);
    group_barrier();
    if (has_star) {
      // Loaded any earlier, these would crowd the sums out of a GPU's registers.
      const Link link = buffers->links[SUBSYSTEMS ? star : 0];
      const Motion m0 = load_motion(buffers->motion + star);
      const Force far = extrapolate(buffers->far + star, plan->now);
      const int far_exponent = buffers->far[star].step_exponent;
      const double3 v_at_far_step = LOAD_VECTOR(buffers->far[star].v);
      Search search = {buffers->far[star].radius, buffers->far[star].look_ahead, active_index};
      const Force near = near_force(buffers, w, star);
      int level, wanted_level;
      Motion m1 = take_step(buffers, plan, m0, add_forces(near, far), near, warp_extra(w, near_totals),
                            &level, &wanted_level);
      book_relativistic_work(buffers, w, star, m1, plan->now - m0.time);
      if (FIELD && !FIELD_IS_FAR) level = max(level, level_of(plan, field_step(buffers, plan, m1)));
      level = check_for_interrupt(buffers, w, active_index, star, link, m1, near, level);
      if (plan->kind == ordinary_block && is_ejected(&buffers->p, m1, near, v_at_far_step, search.radius)) {
        buffers->counters->far_step_for_all = 1;
      }
      const int far_level = level_of(plan, far_exponent);
      if (far_level >= plan->top_level && plan->kind != recompute_block) {
        global Outcome* outcome = buffers->outcomes + active_index;
        store_motion(&outcome->motion, m1);
        outcome->level = level;
        outcome->wanted_level = wanted_level;
        search.wants_tide =
            TIDES && link.subsystem >= 0 && needs_distant_tide(plan, buffers->subsystems + link.subsystem);
        add_target(buffers, 0, star, search, m1.x);
      } else {
        // A star that was kicked must not leave its sphere before its next far step.
        const double leaving2 =
            quick_ratio(0.25 * search.radius * search.radius, square(m1.v - v_at_far_step));
        const int sooner =
            plan->kind == ordinary_block ? min(level_of(plan, root_exponent(leaving2, 2)), level) : 0;
        set_far_level(buffers, plan, star, far_level, max(far_level, sooner));
        if (!FIELD_IS_FAR) mirror_at_cusp(buffers, plan, star, &m1);
        arrive(buffers, plan, active_index, star, m1, max(level, far_level), wanted_level);
      }
    }
    group_barrier();
  }
}

/// Copies a list that the pass left in no fixed order, sorted, so that sums over it have a fixed order.
INLINE void sort_list(const StepBuffers* buffers, local Workspace* w, const global int* found, int count,
                      global int* sorted) {
  local int* list = w->warp[warp_in_group()].list;
  for (int k = item_in_warp(); k < count; k += WARP_SIZE) list[k] = star_of_source(buffers, found[k]);
  warp_barrier();
  // A single item, or the tree, has listed them in an order that repeats.
  const bool repeats = (WARP_SIZE == 1 && w->clock.plan.pass.chunks == 1) || w->clock.plan.way == tree_pass;
  for (int k = item_in_warp() * LANES_32; k < count; k += WARP_SIZE * LANES_32) {
    union {
      Mask_32 all;
      int lane[LANES_32];
    } stars, ranks = {repeats ? k + lane_numbers_32() : 0};
    UNROLLED
    for (int lane = 0; lane < LANES_32; ++lane) stars.lane[lane] = list[k + lane];
    for (int other = repeats ? count : 0; other < count; ++other)
      ranks.all += list[other] < stars.all ? 1 : 0;
    for (int lane = 0; lane < min(LANES_32, count - k); ++lane) sorted[ranks.lane[lane]] = stars.lane[lane];
  }
  warp_barrier();
}

/// The radius that would bring a list part of the way to the wanted length.
INLINE double next_radius(const Parameters* p, float radius, int count) {
  const float shortfall = (float)(p->wanted_neighbours - count) / (p->wanted_neighbours + count);
  return clamp(radius * (1 + 0.25f * shortfall), 1e-10f, 1e12f);
}

/// Ends a far step. `near` and `far` are the forces under the new list, and `m` has taken its near step.
INLINE void finish_far_step(const StepBuffers* buffers, const local Workspace* w, int star, Search search,
                            int count, Force near, Force far, double speed2) {
  const local Plan* plan = &w->clock.plan;
  const Parameters* p = &buffers->p;
  const global Outcome* outcome = buffers->outcomes + search.active_index;
  global FarForce* stored = buffers->far + star;
  Motion m = load_motion(&outcome->motion);
  const int old_level = level_of(plan, stored->step_exponent);

  // What the extrapolation missed is a cubic in time, which starts with no value and no slope. The whole
  // force gives it without comparing the lists.
  const double H = plan->now - stored->time;
  if (TIDES && outcome->subsystem >= 0) feel_far_tides(buffers, w, outcome->subsystem, m.x, H);
  const double3 old_deferred = LOAD_VECTOR(stored->deferred);
  const double3 da = near.a + far.a - (m.a - old_deferred), dj = near.j + far.j - m.j;
  const double3 dv = H * (0.5 * da - H * (1.0 / 12) * dj) + (stored->deferred_time - H) * old_deferred;
  // That holds for a free body. On a fast orbit about a neighbour, a sudden shift would do work that a slow
  // force does not; such a star gets dv as a slow force too, over its next far step.
  const bool moves_freely = H * H * square(m.j) < 16 * square(m.a) && (H > 0 || square(dv) == 0);
  if (moves_freely) {
    m.x += H * H * (0.15 * da - H * (1.0 / 30) * dj);
    m.v += dv;
  }
  m.j += dj;

  // The step must stay within what the search looked ahead for, and short of a crossing of the sphere.
  const double far_eta = far_eta_at(p, search.radius);
  const double falling2 = search.radius * sqrt(square(far.a));
  const double longest = min(crossing_step(far_eta, search.radius, speed2), 1e6);
  int far_level = level_of(plan, root_exponent(min(longest, 2.0 * search.look_ahead), 1));
  if (GUIDED || CHANGING_FIELD) far_level = max(far_level, level_of(plan, field_step(buffers, plan, m)));
  if (plan->kind != first_forces && 8 * H < power_of_two(stored->step_exponent)) {
    // A far step for all has cut the step short. A fit to so little would be all rounding.
    far.s = ORDER == 6 ? m.s - near.s : 0;
    far_level = next_level(plan, max(far_level, old_level), old_level);
  } else if (plan->kind != first_forces) {
    Derivatives d = fit_cubic(da, 0, dj, H);
    m.s += d.s;
    d.s += LOAD_VECTOR(stored->s);
    if (ORDER == 6) far.s = m.s - near.s;
    // The fit magnifies rounding, and the jumps that come with changes of the list. But the far force cannot
    // truly change much faster than stars cross the sphere.
    const double shortest = crossing_step(far_eta, search.radius, speed2 + square(m.v) + falling2) / 16;
    const int exponent = max(smooth_far_step(p, far_eta, m.mass, far, d), root_exponent(shortest, 1));
    far_level = next_level(plan, max(far_level, level_of(plan, exponent)), old_level);
  } else {
    // Nothing is known yet of how the far force changes. It is at most as slow as a few near steps.
    const double falling = crossing_step(far_eta, search.radius, falling2);
    far_level = max(far_level, level_of(plan, root_exponent(min(falling, p->far_eta / 4), 1))) + 1;
    far_level = max(far_level, level_of(plan, first_step(p, (Motion){.a = near.a + far.a, .j = m.j}) + 4));
  }
  far_level = keeps_levels(plan) ? old_level : min(far_level, (int)last_level);
  const double step = power_of_two(plan->longest_exponent - far_level);
  // A list that has gained or lost one star of a tight pair puts that star's orbit into the snap. It would
  // pass for a steady change of the far force, although it turns many times within the step.
  const double step2 = step * step;
  if (square(far.s) * step2 * step2 > 16 * (square(far.j) * step2 + 1e-4 * square(far.a))) {
    far.s = 0;
    if (square(near.s) < square(m.s)) m.s = near.s;
  }
  const double until_next = step * (floor(plan->now / step) + 1) - plan->now;
  const double3 deferred = moves_freely ? 0 : dv / until_next;
  far.a += deferred;
  m.a = near.a + far.a;
  if (FIELD_IS_FAR && mirror_at_cusp(buffers, plan, star, &m)) far = (Force){-far.a, far.j, -far.s};
  int level = outcome->level;
  if (plan->kind == first_forces) level = clamp(level_of(plan, first_step(p, m)), level, (int)last_level);
  arrive(buffers, plan, search.active_index, star, m, max(level, far_level), outcome->wanted_level);
  if (plan->kind == sampling_block) {
    if (!p->keeps_sample) return;
    stored = buffers->sampled_far + star;
  }

  STORE_VECTOR(stored->a, far.a);
  STORE_VECTOR(stored->j, far.j);
  STORE_VECTOR(stored->s, far.s);
  STORE_VECTOR(stored->deferred, deferred);
  STORE_VECTOR(stored->v, m.v);
  stored->time = plan->stored_now;
  stored->radius = next_radius(p, search.radius, count);
  stored->look_ahead = min(longest / 2, step);
  stored->deferred_time = until_next;
  stored->neighbours = count;
  set_far_level(buffers, plan, star, old_level, far_level);
}

/// A star whose list has overflowed with `count` joins the next pass, with a smaller sphere.
INLINE void search_again(const StepBuffers* buffers, const local Plan* plan, int star, Search search,
                         int count) {
  const Parameters* p = &buffers->p;
  const global StoredMotion* m = &buffers->outcomes[search.active_index].motion;
  const float shrink = cbrt((float)p->wanted_neighbours / count);
  search.radius *= shrink;
  // A short look ahead is not the cause. Cutting it would keep the far step of a star from growing, if it
  // lies outside the cluster and its list overflows again and again.
  const double speed2 = square(LOAD_VECTOR(m->v)) + 1 / p->inverse_fast_speed2;
  if (100 * speed2 * search.look_ahead * search.look_ahead > search.radius * search.radius)
    search.look_ahead *= shrink;
  add_target(buffers, p->stars - plan->target_list, star, search, LOAD_VECTOR(m->x));
}

/// For targets `first` to `end` of the batch.
INLINE void finish_far_steps(const StepBuffers* buffers, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  // A tracer that leaves a subsystem adds one star to the list that it takes over.
  const int longest_list = buffers->p.list_capacity - INDEXED_SOURCES;
  const int capacity = buffers->p.list_capacity, batch = plan->target_list + plan->pass.first;
  for (; first < end; first += WARPS) {
    const bool has_star = item_in_group() < min(WARPS, end - first);
    const int target = first + (has_star ? item_in_group() : 0);
    const int star = star_of_source(buffers, buffers->targets[batch + target]);
    Search search = buffers->searches[batch + target];
    const int count = buffers->found_counts[target];

    const bool warp_is_busy = first + warp_in_group() < end;
    const int warp_target = warp_is_busy ? first + warp_in_group() : first;
    const int warp_star = star_of_source(buffers, buffers->targets[batch + warp_target]);
    const int warp_found = buffers->found_counts[warp_target];
    const int warp_count = warp_is_busy && warp_found <= longest_list ? warp_found : 0;
    global int* found = buffers->found_members + warp_target * capacity;
    global int* list = plan->kind != sampling_block ? buffers->neighbours + (size_t)warp_star * capacity
                       : buffers->p.keeps_sample ? buffers->sampled_neighbours + (size_t)warp_star * capacity
                                                 : found;
    if (first + 1 < end) fetch_for_far_step(buffers, batch, first + 1);
    total_partials(buffers, w, warp_target);
    sort_list(buffers, w, found, warp_count, list);
    sum_distant_tide(buffers, w, warp_target, warp_is_busy);
    const NearSums sums = sum_neighbours(buffers, w, warp_star, list, warp_count, true);
    sum_relativity(buffers, w, warp_star, list, warp_count, sums.suspicious);
    sum_tides(buffers, w, warp_star, list, warp_count, sums.tides);
    if (warp_is_busy) sum_far_field(buffers, w, warp_star);
    group_barrier();
    if (has_star) {
      buffers->found_counts[target] = 0;
      if (count <= longest_list) {
        finish_far_step(buffers, w, star, search, count, near_force(buffers, w, star),
                        with_far_field(buffers, w, star, warp_force(w, pass_totals, 4)),
                        warp_extra(w, near_totals) / max(count, 1));
      } else {
        search_again(buffers, plan, star, search, count);
      }
    }
    group_barrier();
  }
}
