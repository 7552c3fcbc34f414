// The order of the stars by level, which makes every block a prefix of it. A block reorders only itself, by
// a counting sort, so finding the next one costs nothing in proportion to N.
#pragma once
#include "hermite/step_buffers.cl"

/// A step may shrink freely, but it doubles only once, and only at a multiple of the doubled step.
INLINE int next_level(const local Plan* plan, int wanted_level, int level) {
  return max(max(wanted_level, level - 1), plan->top_level);
}

/// Takes a star through this block, given the whole force at its end. `rough` is the part of that force
/// which sets the step, and `encounter_rate` is as in pair.cl. The outcome has yet to arrive on its level.
INLINE Motion take_step(const StepBuffers* buffers, const local Plan* plan, Motion m0, Force whole,
                        Force rough, double encounter_rate, int* level, int* wanted_level) {
  const Parameters* p = &buffers->p;
  const double h = plan->now - m0.time;
  if (ORDER == 6) {
    const double3 snap = smooth_snap(m0, whole, h);
    rough.s += snap - whole.s;
    whole.s = snap;
  }
  Motion m1 = correct(m0, whole, h);
  m1.time = plan->stored_now;
  if (ORDER == 2) {
    // The step is fixed. What it should have been is kept for the report of a failed run.
    *level = p->leapfrog_level;
    *wanted_level = level_of(plan, root_exponent(1e-4 * h * h * square(m1.a) / square(m1.a - m0.a), 2));
  } else if (plan->kind != ordinary_block) {
    // Such a step can be too short for a fit, so the crackle stays as it was.
    *level = min(level_of(plan, first_step(p, m1)), (int)last_level);
    *wanted_level = 0;
  } else {
    const Derivatives d = ORDER == 6 ? fit_quintic(m0, m1, h) : fit_cubic(m1.a - m0.a, m0.j, m1.j, h);
    m1.c = d.c;
    *wanted_level = level_of(plan, wanted_step(p, m1, rough, d, encounter_rate));
    *level = next_level(plan, *wanted_level, level_of(plan, root_exponent(h, 1)));
  }
  return m1;
}

/// An Outcome in an item's registers.
typedef struct {
  Motion motion;
  int star, subsystem, rank, level, wanted_level;
} Arrival;

/// A star whose motion is not finite arrives on a level that stops the clock.
INLINE Arrival arrival_of(int star, Motion m, int level, int wanted_level) {
  const bool is_finite = square(m.x) + square(m.v) + square(m.a) < INFINITY;
  return (Arrival){m, star, .level = is_finite ? level : not_finite_level, .wanted_level = wanted_level};
}

/// Records the outcome of a star's step, and counts it on its level.
INLINE void arrive(const StepBuffers* buffers, const local Plan* plan, int active_index, Arrival arrival) {
  global Outcome* outcome = buffers->outcomes + active_index;
  const int rank =
      keeps_levels(plan) ? active_index : atomic_inc(buffers->counters->arrivals + arrival.level);
  store_motion(&outcome->motion, arrival.motion);
  outcome->star = arrival.star;
  outcome->level = arrival.level;
  outcome->rank = rank;
  outcome->wanted_level = arrival.wanted_level;
}

/// Brings the counts by level into the group's workspace.
INLINE void read_counts(const StepBuffers* buffers, local Workspace* w) {
  const volatile global Counters* counters = buffers->counters;
  const int interrupts = SUBSYSTEMS ? counters->interrupts : 0,
            far_step_for_all = NEIGHBOURS ? counters->far_step_for_all : 0;
  if (item_in_group() == 0) w->deepest_arrival = w->deepest_far = 0;
  group_barrier();
  for (int level = item_in_group(); level < level_count; level += GROUP_SIZE) {
    const int arrivals = counters->arrivals[level], far = NEIGHBOURS ? counters->far_population[level] : 0;
    w->arrivals[level] = arrivals;
    w->far_population[level] = far;
    if (arrivals > 0) raise_to(&w->deepest_arrival, level);
    if (far > 0) raise_to(&w->deepest_far, level);
  }
  if (item_in_group() == 0) {
    w->interrupts = interrupts;
    w->far_step_for_all = far_step_for_all;
    w->has_news = 0;
  }
  group_barrier();
}

INLINE Tide load_tide(const global double* numbers) { return (Tide){load3(numbers), load3(numbers + 3)}; }

INLINE void store_tide(global double* numbers, Tide tide) {
  store3(numbers, tide.diagonal);
  store3(numbers + 3, tide.others);
}

/// What a step changes in a subsystem, beside its times.
INLINE void store_orbit(global SubsystemRecord* subsystem, Ellipse orbit, Ellipse rates, Tide tide) {
  store3(subsystem->e, orbit.e);
  store3(subsystem->j, orbit.j);
  store3(subsystem->de, rates.e);
  store3(subsystem->dj, rates.j);
  store_tide(subsystem->tide, tide);
}

INLINE void commit_subsystem(const StepBuffers* buffers, int index, int first_star, double time) {
  const global SubsystemRecord* next = buffers->subsystem_outcomes + index;
  global SubsystemRecord* subsystem = buffers->subsystems + index;
  // All loads come first, so that they are under way together.
  const Ellipse orbit = {load3(next->e), load3(next->j)}, rates = {load3(next->de), load3(next->dj)};
  const Tide tide = load_tide(next->tide);
  const double wake = next->wake;
  const bool was_followed = FOLLOWS_PAIRS && next->pair.steps != subsystem->pair.steps;
  if (subsystem->nested) store_tide(subsystem->impulse, load_tide(next->impulse));
  if (was_followed) {
    const PairOrbit pair = next->pair;
    const double a = next->a, mean_motion = next->mean_motion, greatest_e = next->greatest_e;
    subsystem->pair = pair;
    subsystem->a = a;
    subsystem->mean_motion = mean_motion;
    subsystem->greatest_e = greatest_e;
    buffers->tidal_volumes[first_star] = tidal_volume(subsystem, &buffers->p);
    if (CONTACTS) buffers->radii[first_star] = reach_of(a, subsystem->radius);
  }
  subsystem->wake = wake;
  subsystem->time = time;
  store_orbit(subsystem, orbit, rates, tide);
}

/// What the stars of a block need of its plan, while the scheduler already writes the next.
typedef struct {
  double now;
  int longest_exponent;
} BlockTime;

INLINE BlockTime time_of(const local Plan* plan) { return (BlockTime){plan->now, plan->longest_exponent}; }

INLINE Arrival load_arrival(const global Outcome* from) {
  return (Arrival){load_motion(&from->motion), from->star, from->subsystem, from->rank, from->level,
                   from->wanted_level};
}

/// Replaces the state of a star that has ended its step, and of the subsystem for which it steps. They take
/// the impulses that wait for them.
INLINE void publish(const StepBuffers* buffers, BlockTime time, Arrival arrival) {
  const int star = arrival.star, subsystem = arrival.subsystem;
  Motion m = arrival.motion;
  const bool has_impulses = FOLLOWS_PAIRS && buffers->p.had_subsystems;
  const Impulse impulse = has_impulses ? buffers->impulses[star] : (Impulse){0};
  int member = TIDES && subsystem >= 0 ? buffers->links[star].next_member : -1;
  if (TIDES && subsystem >= 0) commit_subsystem(buffers, subsystem, star, m.time);
  if ((impulse.dv[0] | impulse.dv[1] | impulse.dv[2] | impulse.moment[0] | impulse.moment[1] |
       impulse.moment[2]) != 0) {
    buffers->impulses[star] = (Impulse){0};
    const Shift shift = shift_from(impulse, time.now, power_of_two(time.longest_exponent));
    m.x += shift.x;
    m.v += shift.v;
  }
  store_path(buffers->motion + star, m);
  lower_to(buffers->shortest_step + star, time.longest_exponent - arrival.wanted_level);
  while (member >= 0) {
    const int next = buffers->links[member].next_member;
    store_path(buffers->motion + member, m);
    member = next;
  }
}

/// The outcomes in active indices `first` to `end` replace their stars' old state, and take their new places.
INLINE void commit(const StepBuffers* buffers, local Workspace* w, int first, int end) {
  const BlockTime time = time_of(&w->clock.plan);
  // The first outcome is on its way while the counts are read.
  int active_index = first + item_in_group();
  Arrival arrival;
  if (active_index < end) arrival = load_arrival(buffers->outcomes + active_index);
  read_counts(buffers, w);
  while (active_index < end) {
    publish(buffers, time, arrival);
    int place = arrival.rank;
    for (int level = arrival.level + 1; level <= w->deepest_arrival; ++level) place += w->arrivals[level];
    active_stars(buffers)[place] = arrival.star;
    active_index += GROUP_SIZE;
    if (active_index < end) arrival = load_arrival(buffers->outcomes + active_index);
  }
}
