// Decides what comes next. One item of the scheduling work-group runs this between phases. A block goes
//   predict -> near steps -> [sum -> finish] for each batch of each pass -> commit.
// The host defines NEAR_GRAIN, STAR_GRAIN and PREDICT_GRAIN, the least work that is worth a ticket.
#pragma once
#include "hermite/levels.cl"

/// How many of `items` go on a ticket: a multiple of `unit`, and at least `grain`.
INLINE int share_of(const Parameters* p, int items, int grain, const int unit) {
  return items <= grain * p->work_groups ? grain : divide_up(items, p->work_groups * unit) * unit;
}

INLINE void plan_phase(const Parameters* p, local Plan* plan, int phase, int items, int grain,
                       const int unit) {
  plan->phase = phase;
  plan->share = share_of(p, items, grain, unit);
  plan->tickets = items <= grain ? 1 : divide_up(items, plan->share);
}

/// For a phase with a warp for each star. The warps of a GPU's work-group wait for each other's loads, so
/// a few stars are dealt out to as many groups as there are.
INLINE void plan_steps(const Parameters* p, local Plan* plan, int phase, int stars) {
  const bool spreads = NVIDIA && stars > WARPS && stars < WARPS * p->work_groups;
  plan_phase(p, plan, phase, stars, spreads ? 2 : NEAR_GRAIN, spreads ? 1 : WARPS);
}

INLINE int probes_on_a_ticket(const Parameters* p, const local Plan* plan) {
  return share_of(p, items_to_probe(plan), STAR_GRAIN, GROUP_SIZE);
}

/// The last tickets of a predict phase probe a far field. Returns which of those this one is, or a negative
/// number.
INLINE int probe_ticket_of(const Parameters* p, const local Plan* plan, int ticket) {
  return FIELD_IS_FAR && plan->phase == predict_phase
             ? ticket - divide_up(items_to_predict(p, plan), plan->share)
             : -1;
}

/// The end of the next step on a level.
INLINE long next_tick(long tick, int level) { return (tick | ((TICKS_PER_LONGEST_STEP >> level) - 1)) + 1; }

INLINE void pause_with(local Clock* clock, int status) {
  clock->status = status;
  clock->plan.phase = idle_phase;
}

/// An index that varied would take the parameters out of a GPU's constant memory.
INLINE PassLimits limits_of(const Parameters* p, int way) {
  return way == narrow_pass ? p->limits[narrow_pass]
         : way == wide_pass ? p->limits[wide_pass]
                            : p->limits[tree_pass];
}

INLINE void plan_sums(const Parameters* p, local Plan* plan) {
  const int grain = WARPS * divide_up(SUM_GRAIN, plan->pass.chunk_tiles);
  plan_phase(p, plan, sum_phase, plan->pass.bundles * plan->pass.chunks, grain, WARPS);
}

INLINE void plan_pass(const StepBuffers* buffers, local Clock* clock, int targets, int target_list) {
  const Parameters* p = &buffers->p;
  local Plan* plan = &clock->plan;
  const double pairs = (double)targets * p->sources;
  plan->way = targets >= p->least_tree_targets ? tree_pass : pairs > p->wide_pairs ? wide_pass : narrow_pass;
  plan->pass = first_batch(targets, limits_of(p, plan->way));
  plan->target_list = target_list;
  plan_sums(p, plan);
  if (NEIGHBOURS) {
    buffers->counters->targets = 0;
    buffers->counters->needs_remainders = ((volatile global Counters*)buffers->counters)->wants_remainders;
  }
  clock->pairs[plan->way] += pairs;
}

INLINE int next_kind(const Parameters* p, const local Clock* clock) {
  return p->request == take_sample                             ? sampling_block
         : !clock->started                                     ? first_forces
         : clock->recomputes > 0                               ? recompute_block
         : clock->far_step_for_all && p->request == take_steps ? far_step_for_all_block
                                                               : ordinary_block;
}

INLINE void plan_block(const StepBuffers* buffers, local Workspace* w, const int kind) {
  const Parameters* p = &buffers->p;
  local Clock* clock = &w->clock;
  local Plan* plan = &clock->plan;
  const double longest_step = clock->longest_step,
               sync_time = clock->origin + clock->longest_steps * longest_step;
  const bool is_ordinary = kind == ordinary_block;
  const long last_tick = clock->tick,
             tick = is_ordinary ? next_tick(last_tick, clock->deepest_level) : last_tick;
  const double now = kind == sampling_block ? p->until : tick * (longest_step / TICKS_PER_LONGEST_STEP);
  const int top_level = tick == 0 || kind == sampling_block || kind == far_step_for_all_block
                            ? 0
                            : last_level - (63 - clz(tick & -tick));
  const int status = !is_ordinary                                             ? running
                     : p->request == only_recompute                           ? request_done
                     : last_tick == 0 & clock->work >= p->work_between_checks ? check_due
                     : now > p->until - sync_time                             ? reached
                                                                              : running;
  if (status != running) {
    if (status == check_due) clock->work = 0;
    return pause_with(clock, status);
  }
  plan->kind = kind;
  plan->sync_time = sync_time;
  plan->longest_exponent = root_exponent(longest_step, 1);
  plan->now = now;
  plan->stored_now = tick == TICKS_PER_LONGEST_STEP ? 0 : now;
  plan->top_level = top_level;
  plan->active = clock->at_or_below[top_level];

  plan->far_targets = NEIGHBOURS ? 0 : plan->active;
  if (NEIGHBOURS && kind != recompute_block) {
    ROLLED
    for (int level = top_level; level <= w->deepest_far; ++level) {
      plan->far_targets += w->far_population[level];
    }
  }
  plan->predicted = plan->far_targets > 0 || plan->active > p->most_unpredicted;
  if (plan->predicted) {
    plan_phase(p, plan, predict_phase, items_to_predict(p, plan), PREDICT_GRAIN, TILE);
    if (FIELD_IS_FAR) plan->tickets += divide_up(items_to_probe(plan), probes_on_a_ticket(p, plan));
  } else {
    plan_steps(p, plan, near_phase, plan->active);
  }
}

/// When every star takes the longest step there is, longest steps become twice as long.
INLINE void end_longest_step(const StepBuffers* buffers, local Workspace* w) {
  local Clock* clock = &w->clock;
  clock->tick = 0;
  clock->longest_steps += 1;
  if (buffers->p.time_between_checks > 0) {
    const double time = clock->origin + clock->longest_steps * clock->longest_step,
                 span = buffers->p.time_between_checks;
    if (floor(time / span) > floor((time - clock->longest_step) / span))
      clock->work = buffers->p.work_between_checks;
    // The unit of time may be the period of a pair that is nearly all there is. So steps grow with the age.
    if (clock->longest_step >= fmax(1.0, time / 16)) return;
  }
  if (ORDER == 2 || clock->deepest_level > 0) return;
  clock->origin += clock->longest_steps * clock->longest_step;
  clock->longest_steps = 0;
  clock->longest_step *= 2;
  clock->deepest_level = w->deepest_far = 1;
  clock->at_or_below[1] = clock->at_or_below[0];
  if (!NEIGHBOURS) return;
  buffers->counters->far_population[0] = w->far_population[0] = 0;
  buffers->counters->far_population[1] = w->far_population[1] = clock->at_or_below[0];
}

/// Counts the nominal seconds of the block, of which `pass` went to its far steps.
INLINE void count_work(const Parameters* p, local Clock* clock, double pass) {
  const double work = p->costs.block + p->costs.step * clock->plan.active + pass;
  clock->work += work;
  clock->call_work += work;
}

/// For an ordinary block whose shortest steps were on this level.
INLINE void move_clock(local Clock* clock, int level) {
  clock->tick = next_tick(clock->tick, level);
  clock->blocks += 1;
  clock->steps += clock->plan.active;
  clock->far_steps += clock->plan.far_targets;
}

INLINE bool has_run_long(const local Clock* clock) {
  const double longest_call = 0.1;
  return clock->call_work > longest_call;
}

/// Books the block that was just committed.
INLINE void end_block(const StepBuffers* buffers, local Workspace* w) {
  const Parameters* p = &buffers->p;
  local Clock* clock = &w->clock;
  const local Plan* plan = &clock->plan;
  const int step_level = clock->deepest_level;
  if (plan->kind == recompute_block) {
    clock->recomputes -= 1;
  } else if (plan->kind == far_step_for_all_block) {
    clock->far_step_for_all = 0;
  } else {
    int stars = 0;
    for (int level = max(w->deepest_arrival, step_level); level >= plan->top_level; --level) {
      stars += w->arrivals[level];
      clock->at_or_below[level] = stars;
      buffers->counters->arrivals[level] = 0;
    }
    clock->deepest_level = w->deepest_arrival;
  }
  if (NEIGHBOURS && plan->far_targets > 0) buffers->counters->wants_remainders = 0;

  count_work(p, clock,
             plan->far_targets < p->least_tree_targets
                 ? p->costs.pair * p->sources * plan->far_targets
                 : p->costs.tree + p->costs.tree_target * plan->far_targets);
  if (plan->kind == first_forces) {
    clock->started = 1;
    clock->recomputes = ORDER == 6 || CONTACTS;
    clock->work = 0;
  }
  if (plan->kind == ordinary_block) move_clock(clock, step_level);
  if (clock->deepest_level > last_level) return pause_with(clock, failed);
  if (clock->tick == TICKS_PER_LONGEST_STEP) end_longest_step(buffers, w);
  if (w->far_step_for_all) {
    clock->far_step_for_all = plan->far_targets < clock->at_or_below[0];
    buffers->counters->far_step_for_all = 0;
  }
  if (w->interrupts > 0) {
    clock->interrupts = w->interrupts;
    clock->first_interrupt = buffers->interrupts[0];
    buffers->counters->interrupts = 0;
    return pause_with(clock, interrupt_due);
  }
  if (p->request == take_steps && has_run_long(clock)) pause_with(clock, yield);
}

/// Whether what follows a phase can be planned while other groups are still at work on it.
INLINE bool is_foreseen(const local Plan* plan) {
  const bool leads_to_pass =
      NEIGHBOURS && plan->far_targets > 0 && (plan->phase == near_phase || plan->phase == finish_phase);
  return plan->phase != commit_phase && !leads_to_pass;
}

/// Replaces the plan, whose phase is done or foreseen, by the next. Its phase is idle if the host is needed.
INLINE void plan_next_phase(const StepBuffers* buffers, local Workspace* w) {
  const Parameters* p = &buffers->p;
  local Clock* clock = &w->clock;
  local Plan* plan = &clock->plan;
  int targets = 0, target_list = 0;
  switch (plan->phase) {
    case commit_phase:
      end_block(buffers, w);  // and on to the next
    case idle_phase:
      if (clock->status == running) plan_block(buffers, w, next_kind(p, clock));
      return;
    case sum_phase:
      return plan_steps(p, plan, finish_phase, plan->pass.count);
    case predict_phase:
      if (NEIGHBOURS) return plan_steps(p, plan, near_phase, plan->active);
    case near_phase:
      targets = plan->far_targets;
      break;
    case finish_phase:
      if (plan->pass.first + plan->pass.count < plan->pass.targets) {
        plan->pass = next_batch(plan->pass, limits_of(p, plan->way));
        return plan_sums(p, plan);
      }
      // The targets whose lists overflowed.
      if (NEIGHBOURS) targets = ((volatile global Counters*)buffers->counters)->targets;
      target_list = p->stars - plan->target_list;
  }
  if (targets > 0) return plan_pass(buffers, clock, targets, target_list);
  if (plan->kind != sampling_block)
    return plan_phase(p, plan, commit_phase, plan->active, STAR_GRAIN, GROUP_SIZE);
  if (NEIGHBOURS) buffers->counters->wants_remainders = 0;
  pause_with(clock, request_done);
}
