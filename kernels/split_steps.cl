// The neighbour scheme of Ahmad & Cohen (1973). On a near step a star feels its neighbours, and the far force
// is extrapolated. On a far step, which is also a near step, a pass finds the true far force and a new list.
#pragma once
#include "levels.cl"
#include "prefetch.cl"
#include "watch.cl"

INLINE Force extrapolate(const global FarForce* far, double now) {
  const double h = now - far->time;
  const double3 a = LOAD_VECTOR(far->a), j = LOAD_VECTOR(far->j), s = LOAD_VECTOR(far->s);
  return (Force){a + h * (j + 0.5 * h * s), j + h * s, s};
}

INLINE void set_far_level(const Stage* stage, const local Plan* plan, int star, int old_level, int level) {
  if (level == old_level) return;
  stage->far[star].step_exponent = plan->era_exponent - level;
  atomic_dec(stage->counters->far_population + old_level);
  atomic_inc(stage->counters->far_population + level);
}

INLINE void add_target(const Stage* stage, int list, int star, Search search, double3 x) {
  const int index = list + atomic_inc(&stage->counters->targets);
  stage->targets[index] = place_of(stage, star);
  stage->searches[index] = search;
  // Floats alone place the nearest far star to a part in a million while the origin is within 32 radii.
  if (square(x) > 32 * 32 * search.radius * search.radius) stage->counters->wants_remainders = 1;
}

/// Whether a star has been thrown out of an encounter since its last far step, so fast that its pull on all
/// the others can no longer pass for a slow one.
INLINE bool is_ejected(const Parameters* p, Motion m, double3 v_at_far_step, double radius) {
  const double v2 = square(m.v);
  if (fastness(p, m.x, m.v) < 4 || square(m.v - v_at_far_step) < v2 / 4) return false;
  const bool coasts = square(m.a) * square(m.a) < v2 / 64 * square(m.j);
  return coasts && m.mass * sqrt(v2) > 1000 * p->negligible_energy * p->inverse_mean_mass * radius;
}

/// What the team of this item's star has summed over its list, and a field that is not far.
INLINE Force near_force(const Stage* stage, const local Workspace* w, int star) {
  return with_field(stage, &w->clock.plan, star,
                    with_quadrupoles(stage, w, team_force(w, near_totals, ORDER), ORDER), false);
}

/// Takes the stars in slots `first` to `end` through the block. Those whose far step is due become targets.
INLINE void near_steps(const Stage* stage, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  for (; first < end; first += TEAMS) {
    const bool has_star = item_in_group() < min(TEAMS, end - first);
    const int slot = first + (has_star ? item_in_group() : 0);
    const int star = active_stars(stage)[slot];
    const int team_star = active_stars(stage)[min(first + team_in_group(), end - 1)];
    const int count = first + team_in_group() < end ? stage->far[team_star].neighbours : 0;
    const global int* list = stage->neighbours + (size_t)team_star * stage->p.list_capacity;
    fetch_for_next_steps(stage, plan, slot);
    sum_tides(stage, w, team_star, list, count);
    const Link link = stage->links[TIGHT_GROUPS ? star : 0];
    const Motion m0 = load_motion(stage->motion + star);
    const Force far = extrapolate(stage->far + star, plan->now);
    const int far_exponent = stage->far[star].step_exponent;
    const double3 v_at_far_step = LOAD_VECTOR(stage->far[star].v);
    const Search search = {stage->far[star].radius, stage->far[star].look_ahead, slot};

    const bool suspicious = sum_neighbours(stage, w, team_star, list, count, false);
    sum_contacts(stage, w, team_star, list, count, suspicious);
    group_barrier();
    if (has_star) {
      const Force near = near_force(stage, w, star);
      int level, wanted_level;
      const Motion m1 = take_step(stage, plan, m0, add_forces(near, far), near, team_extra(w, near_totals),
                                  &level, &wanted_level);
      level = watch_star(stage, w, slot, star, link, m1, near, level);
      if (plan->kind == ordinary_block && is_ejected(&stage->p, m1, v_at_far_step, search.radius)) {
        stage->counters->renewal = 1;
      }
      const int far_level = level_of(plan, far_exponent);
      if (far_level >= plan->top_level && plan->kind != refresh_block) {
        global Outcome* outcome = stage->outcomes + slot;
        store_motion(&outcome->motion, m1);
        outcome->level = level;
        outcome->wanted_level = wanted_level;
        add_target(stage, 0, star, search, m1.x);
      } else {
        // A star that was kicked must not leave its sphere before its next far step.
        const double leaving2 = 0.25 * search.radius * search.radius / square(m1.v - v_at_far_step);
        const int sooner =
            plan->kind == ordinary_block ? min(level_of(plan, root_exponent(leaving2, 2)), level) : 0;
        set_far_level(stage, plan, star, far_level, max(far_level, sooner));
        arrive(stage, plan, slot, star, m1, max(level, far_level), wanted_level);
      }
    }
    group_barrier();
  }
}

/// Copies a list that the pass left in no fixed order, sorted, so that sums over it have a fixed order.
INLINE void sort_list(const Stage* stage, local Workspace* w, const global int* found, int count,
                      global int* sorted) {
  local int* list = w->team[team_in_group()].list;
  for (int k = item_in_team(); k < count; k += TEAM_SIZE) list[k] = star_at(stage, found[k]);
  team_barrier();
  // A single item has listed them in an order that repeats.
  const bool repeats = TEAM_SIZE == 1 && w->clock.plan.pass.chunks == 1;
  for (int k = item_in_team() * LANES_32; k < count; k += TEAM_SIZE * LANES_32) {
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
  team_barrier();
}

/// The radius that would bring a list part of the way to the wanted length.
INLINE double next_radius(const Parameters* p, float radius, int count) {
  const float shortfall = (float)(p->wanted_neighbours - count) / (p->wanted_neighbours + count);
  return clamp(radius * (1 + 0.25f * shortfall), 1e-10f, 1e12f);
}

/// Ends a far step. `near` and `far` are the forces under the new list, and `m` has taken its near step.
INLINE void finish_far_step(const Stage* stage, const local Plan* plan, int star, Search search, int count,
                            Force near, Force far, double speed2) {
  const Parameters* p = &stage->p;
  const global Outcome* outcome = stage->outcomes + search.slot;
  global FarForce* stored = stage->far + star;
  Motion m = load_motion(&outcome->motion);
  const int old_level = level_of(plan, stored->step_exponent);

  // What the extrapolation missed is a cubic in time, which starts with no value and no slope. The whole
  // force gives it without comparing the lists.
  const double H = plan->now - stored->time;
  const double3 old_make_up = LOAD_VECTOR(stored->make_up);
  const double3 da = near.a + far.a - (m.a - old_make_up), dj = near.j + far.j - m.j;
  const double3 dv = H * (0.5 * da - H * (1.0 / 12) * dj) + (stored->make_up_time - H) * old_make_up;
  // That holds for a free body. On a fast orbit about a neighbour, a sudden shift would do work that a slow
  // force does not; such a star gets dv as a slow force too, over its next far step.
  const bool moves_freely = H * H * square(m.j) < 16 * square(m.a) && (H > 0 || square(dv) == 0);
  if (moves_freely) {
    m.x += H * H * (0.15 * da - H * (1.0 / 30) * dj);
    m.v += dv;
  }
  m.j += dj;

  // The step must stay within what the search looked ahead for, and short of a crossing of the sphere.
  const double falling2 = search.radius * sqrt(square(far.a));
  const double longest = min(crossing_step(p, search.radius, speed2), 1e6);
  int far_level = level_of(plan, root_exponent(min(longest, 2.0 * search.look_ahead), 1));
  if (GUIDED) far_level = max(far_level, level_of(plan, field_step(stage, plan, m)));
  if (plan->kind != first_forces && 8 * H < power_of_two(stored->step_exponent)) {
    // A renewal has cut the step short. A fit to so little would be all rounding.
    far.s = ORDER == 6 ? m.s - near.s : 0;
    far_level = next_level(plan, max(far_level, old_level), old_level);
  } else if (plan->kind != first_forces) {
    Derivatives d = fit_cubic(da, 0, dj, H);
    m.s += d.s;
    d.s += LOAD_VECTOR(stored->s);
    if (ORDER == 6) far.s = m.s - near.s;
    // The fit magnifies rounding, and the jumps that come with changes of the list. But the far force cannot
    // truly change much faster than stars cross the sphere.
    const double shortest = crossing_step(p, search.radius, speed2 + square(m.v) + falling2) / 16;
    const int exponent = max(smooth_far_step(p, m.mass, far, d), root_exponent(shortest, 1));
    far_level = next_level(plan, max(far_level, level_of(plan, exponent)), old_level);
  } else {
    // Nothing is known yet of how the far force changes. It is at most as slow as a few near steps.
    const double falling = crossing_step(p, search.radius, falling2);
    far_level = max(far_level, level_of(plan, root_exponent(min(falling, p->far_eta / 4), 1))) + 1;
    far_level = max(far_level, level_of(plan, first_step(p, (Motion){.a = near.a + far.a, .j = m.j}) + 4));
  }
  far_level = keeps_levels(plan) ? old_level : min(far_level, (int)last_level);
  const double step = power_of_two(plan->era_exponent - far_level);
  const double until_next = step * (floor(plan->now / step) + 1) - plan->now;
  const double3 make_up = moves_freely ? 0 : dv / until_next;
  far.a += make_up;
  m.a = near.a + far.a;
  int level = outcome->level;
  if (plan->kind == first_forces) level = clamp(level_of(plan, first_step(p, m)), level, (int)last_level);
  arrive(stage, plan, search.slot, star, m, max(level, far_level), outcome->wanted_level);
  if (plan->kind == sampling_block) return;

  STORE_VECTOR(stored->a, far.a);
  STORE_VECTOR(stored->j, far.j);
  STORE_VECTOR(stored->s, far.s);
  STORE_VECTOR(stored->make_up, make_up);
  STORE_VECTOR(stored->v, m.v);
  stored->time = plan->stored_now;
  stored->radius = next_radius(p, search.radius, count);
  stored->look_ahead = min(longest / 2, step);
  stored->make_up_time = until_next;
  stored->neighbours = count;
  set_far_level(stage, plan, star, old_level, far_level);
}

/// For targets `first` to `end` of the batch. One whose list overflowed joins the next pass, with a smaller
/// sphere.
INLINE void finish_far_steps(const Stage* stage, local Workspace* w, int first, int end) {
  const local Plan* plan = &w->clock.plan;
  const int capacity = stage->p.list_capacity, batch = plan->target_list + plan->pass.first;
  for (; first < end; first += TEAMS) {
    const bool has_star = item_in_group() < min(TEAMS, end - first);
    const int target = first + (has_star ? item_in_group() : 0);
    const int star = star_at(stage, stage->targets[batch + target]);
    Search search = stage->searches[batch + target];
    const int count = stage->found_counts[target];

    const bool team_is_busy = first + team_in_group() < end;
    const int team_target = team_is_busy ? first + team_in_group() : first;
    const int team_star = star_at(stage, stage->targets[batch + team_target]);
    const int team_found = stage->found_counts[team_target];
    const int team_count = team_is_busy && team_found <= capacity ? team_found : 0;
    global int* found = stage->found_members + team_target * capacity;
    global int* list =
        plan->kind == sampling_block ? found : stage->neighbours + (size_t)team_star * capacity;
    if (first + 1 < end) fetch_for_far_step(stage, batch, first + 1);
    total_partials(stage, w, team_target);
    sort_list(stage, w, found, team_count, list);
    sum_tides(stage, w, team_star, list, team_count);
    sum_neighbours(stage, w, team_star, list, team_count, true);
    group_barrier();
    if (has_star) {
      stage->found_counts[target] = 0;
      if (count <= capacity) {
        finish_far_step(stage, plan, star, search, count, near_force(stage, w, star),
                        with_field(stage, plan, star, team_force(w, pass_totals, 4), true),
                        team_extra(w, near_totals) / max(count, 1));
      } else {
        const float shrink = cbrt((float)stage->p.wanted_neighbours / count);
        search.radius *= shrink;
        search.look_ahead *= shrink;
        add_target(stage, stage->p.stars - plan->target_list, star, search,
                   LOAD_VECTOR(stage->outcomes[search.slot].motion.x));
      }
    }
    group_barrier();
  }
}
