// The far steps of the neighbour scheme. Each is also a near step, after which a pass finds the true far
// force and a new list.
#pragma once
#include "hermite/near_steps.cl"

/// Turns the places that a pass has found for a target into stars. With BODY_SOURCES, which only a warp of
/// one item has, it adds the other members of their subsystems and of the target's own. Returns the new
/// count.
INLINE int name_neighbours(const StepBuffers* buffers, local int* list, int star, const global int* found,
                           int count) {
  for (int k = item_in_warp(); k < count; k += WARP_SIZE) list[k] = star_of_source(buffers, found[k]);
  const int firsts = count;
  for (int k = -1; BODY_SOURCES && has_subsystems(buffers) && k < firsts; ++k) {
    for (int member = buffers->links[k < 0 ? star : list[k]].next_member; member >= 0;
         member = buffers->links[member].next_member) {
      if (buffers->motion[member].mass > 0) list[min(count++, MOST_NEIGHBOURS - 1)] = member;
    }
  }
  return count;
}

/// Copies a list that the pass left in no fixed order, sorted, so that sums over it have a fixed order.
INLINE void sort_list(local Workspace* w, int count, global int* sorted) {
  local int* list = w->warp[warp_in_group()].list;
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
                            int count, Force near, Force far, const global FarField* field, double speed2) {
  const local Plan* plan = &w->clock.plan;
  const Parameters* p = &buffers->p;
  const global Outcome* outcome = buffers->outcomes + search.active_index;
  global FarForce* stored = buffers->far + star;
  Motion m = load_motion(&outcome->motion);
  const int old_level = level_of(plan, stored->step_exponent);

  // What the extrapolation missed is a cubic in time, which starts with no value and no slope. The whole
  // force gives it without comparing the lists.
  const double H = plan->now - stored->time;
  if (TIDES && outcome->subsystem >= 0) feel_far_tides(buffers, w, outcome->subsystem, m.x, field, H);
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
  if (GUIDED || CHANGING_FIELD)
    far_level =
        max(far_level, level_of(plan, FIELD_IS_FAR ? field->step_exponent : field_step(buffers, plan, m)));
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
  if (FIELD_IS_FAR && field->is_near_centre && mirror_at_cusp(buffers, plan, star, &m))
    far = (Force){-far.a, far.j, -far.s};
  int level = outcome->level;
  if (plan->kind == first_forces) level = clamp(level_of(plan, first_step(p, m)), level, (int)last_level);
  arrive(buffers, plan, search.active_index,
         arrival_of(star, m, max(level, far_level), outcome->wanted_level));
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
    int count = buffers->found_counts[target];

    const bool warp_is_busy = first + warp_in_group() < end;
    const int warp_target = warp_is_busy ? first + warp_in_group() : first;
    const int warp_star = star_of_source(buffers, buffers->targets[batch + warp_target]);
    const int warp_found = buffers->found_counts[warp_target];
    int warp_count = warp_is_busy && warp_found <= longest_list ? warp_found : 0;
    global int* found = buffers->found_members + warp_target * capacity;
    global int* list = plan->kind != sampling_block ? buffers->neighbours + (size_t)warp_star * capacity
                       : buffers->p.keeps_sample ? buffers->sampled_neighbours + (size_t)warp_star * capacity
                                                 : found;
    if (first + 1 < end) fetch_for_far_step(buffers, batch, first + 1);
    total_partials(buffers, w, warp_target);
    warp_count = name_neighbours(buffers, w->warp[warp_in_group()].list, warp_star, found, warp_count);
    if (BODY_SOURCES && count <= longest_list) count = warp_count;
    if (BODY_SOURCES && count > longest_list) warp_count = 0;
    sort_list(w, warp_count, list);
    sum_distant_tide(buffers, w, warp_target, warp_is_busy);
    const NearSums sums =
        sum_neighbours(buffers, w, warp_star, list, warp_count, true, close_volume(buffers, plan, warp_star));
    sum_relativity(buffers, w, warp_star, list, warp_count, sums.suspicious);
    sum_tides(buffers, w, warp_star, list, warp_count, sums.tides);
    group_barrier();
    if (has_star) {
      buffers->found_counts[target] = 0;
      const global FarField* field = buffers->far_fields + search.active_index;
      if (count <= longest_list) {
        finish_far_step(buffers, w, star, search, count, near_force(buffers, w, star),
                        with_far_field(buffers, plan, star, field, warp_force(w, pass_totals, 4)), field,
                        warp_extra(w, near_totals) / max(count, 1));
      } else {
        search_again(buffers, plan, star, search, count);
      }
    }
    group_barrier();
  }
}
