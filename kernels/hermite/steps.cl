// The step loop. The host enqueues `spread` and `advance` in turn, far ahead, and reads nothing in between.
// `advance` runs phase after phase until one is better off with a launch of its own, which `spread` is.
// Once the clock has paused, both return at once. So they do while a batch waits for the host to have it
// summed, by the tree or by several devices.
#include "hermite/block_clock.cl"
#include "hermite/direct_steps.cl"
#include "hermite/far_changes.cl"
#include "hermite/far_steps.cl"
#include "platform/work_queue.cl"
#include "shared/sharing.h"
#include "subsystems/interrupt.cl"

INLINE void run_ticket(const StepBuffers* buffers, local Workspace* w, int ticket, const bool may_schedule) {
  const local Plan* plan = &w->clock.plan;
  const int first = ticket * plan->share, end = first + plan->share;
  const int probe_ticket = probe_ticket_of(&buffers->p, plan, ticket);
  if (plan->phase == commit_phase) {
    commit(buffers, w, first, min(end, plan->active));
  } else if (NEIGHBOURS && plan->phase == near_phase) {
    near_steps(buffers, w, first, min(end, plan->active), may_schedule);
  } else if (probe_ticket >= 0) {
    const int share = probes_on_a_ticket(&buffers->p, plan);
    probe_far_field(buffers, plan, probe_ticket * share,
                    min((probe_ticket + 1) * share, items_to_probe(plan)));
  } else if (plan->phase == predict_phase) {
    predict_stars(buffers, plan, first, min(end, items_to_predict(&buffers->p, plan)));
  } else if (plan->phase == sum_phase) {
    const Batch batch = batch_of(buffers, plan->pass, plan->target_list);
    for (int job = first; job < min(end, batch.pass.bundles * batch.pass.chunks); job += WARPS) {
      sum_job(&batch, job + warp_in_group(), &w->warp[warp_in_group()].scratch);
    }
  } else if (NEIGHBOURS) {
    finish_far_steps(buffers, w, first, min(end, plan->pass.count));
  } else {
    finish_direct_steps(buffers, w, first, min(end, plan->pass.count));
  }
}

INLINE bool needs_own_launch(const Parameters* p, const local Plan* plan, Sharing sharing) {
  return (plan->phase == near_phase && plan->active > p->wide_block) ||
         (plan->phase == sum_phase && plan->way == wide_pass) || is_for_host(*plan, sharing) ||
         (!RESIDENT && plan->tickets > 2);
}

/// What the scheduler remembers of the phase in hand.
typedef struct {
  int own_tickets;  ///< 0 before the first phase of a launch
  long began;
} Schedule;

INLINE void time_phase(local Clock* clock, int phase, Schedule* state) {
  const long now = device_clock();
  if (state->own_tickets > 0) {
    clock->phase_calls[phase] += 1;
    clock->phase_time[phase] += now - state->began;
  }
  state->began = now;
}

/// The scheduler's next ticket, which is 0 if it begins a phase; NO_TICKET ends the launch.
INLINE int next_ticket(const StepBuffers* buffers, Sharing sharing, local Workspace* w, Schedule* state) {
  local Clock* clock = &w->clock;
  local Plan* plan = &clock->plan;
  if (clock->status == handed_over) return NO_TICKET;
  const int phase = w->is_planned ? near_phase : plan->phase;
  if (w->is_planned) {
    w->is_planned = 0;
  } else {
    const int others_tickets = state->own_tickets > 0 ? plan->tickets - state->own_tickets : 0;
    if (others_tickets > 0) {
      const int ticket = RESIDENT ? claim(buffers->counters) : state->own_tickets;
      state->own_tickets += 1;
      if (ticket != NO_TICKET) return ticket;
    }
    const bool plans_ahead = others_tickets > 0 && is_foreseen(plan);
    if (!plans_ahead) await_others(buffers->counters, others_tickets);
    plan_next_phase(buffers, w);
    if (plans_ahead) await_others(buffers->counters, others_tickets);
    if (FIELD_IS_FAR && plan->phase == finish_phase) await_side_jobs(buffers->counters);
  }
  if (buffers->p.timed) time_phase(clock, phase, state);
  if (plan->phase == idle_phase) return NO_TICKET;

  // A large block is worth a new launch, to which the groups that have gone home come back.
  const bool calls_back = VECTOR_BYTES && RESIDENT && plan->phase == predict_phase &&
                          plan->active > STAR_GRAIN && state->own_tickets > 0 &&
                          has_lost_a_group(buffers->counters);
  if (calls_back) plan->phase = idle_phase;
  if (calls_back || needs_own_launch(&buffers->p, plan, sharing)) {
    clock->status = handed_over;
    return NO_TICKET;
  }
  state->own_tickets = 1;
  return 0;
}

#define CLOCK_WORDS (sizeof(Clock) / sizeof(int4))

/// `report` is null, or room for a copy of the clock that the host can read sooner than the clock itself.
KERNEL void advance(Parameters parameters, Sharing sharing, global int4* report STEP_BUFFERS(AS_PARAMETER)) {
  local Workspace w;
  const StepBuffers buffers = {parameters STEP_BUFFERS(AS_VALUE), &w.has_news};
  const bool speaks = is_scheduling_item();

  if (speaks) w.ticket = join(counters);
  group_barrier();
  const bool schedules = w.ticket;
  for (int k = item_in_group(); schedules && k < CLOCK_WORDS; k += GROUP_SIZE) {
    ((local int4*)&w.clock)[k] = ((global int4*)clock)[k];
  }
  read_counts(&buffers, &w);
  if (speaks && schedules) {
    if (w.clock.call != parameters.call) w.clock.call_work = 0;
    const bool is_back =
        w.clock.status == handed_over && (sharing.is_summed || !is_for_host(w.clock.plan, sharing));
    if (w.clock.call != parameters.call || is_back) w.clock.status = running;
    w.clock.call = parameters.call;
    w.is_planned = 0;
  }

  Schedule state = {0};
  for (;;) {
    if (speaks) {
      w.ticket = schedules ? next_ticket(&buffers, sharing, &w, &state) : wait_for_ticket(counters);
      if (!schedules && w.ticket != NO_TICKET) w.clock.plan = clock->plan;
    }
    group_barrier();
    const int ticket = w.ticket;
    if (ticket == NO_TICKET) break;
    if (RESIDENT && speaks && ticket == 0 && w.clock.plan.tickets > 1) {
      clock->plan = w.clock.plan;
      offer(counters, w.clock.plan.tickets);
    }
    // The next block can be planned while the other warps still commit.
    const bool plans_meanwhile = NVIDIA && schedules && w.clock.plan.phase == commit_phase;
    const bool is_side_job = !schedules && probe_ticket_of(&buffers.p, &w.clock.plan, ticket) >= 0;
    if (speaks && is_side_job) begin_side_job(counters);
    run_ticket(&buffers, &w, ticket, true);
    if (!plans_meanwhile) group_barrier();
    if (speaks && is_side_job) end_side_job(counters);
    if (speaks && !schedules && !is_side_job) report_finished(counters);
  }

  for (int k = item_in_group(); schedules && k < CLOCK_WORDS; k += GROUP_SIZE) {
    ((global int4*)clock)[k] = ((local int4*)&w.clock)[k];
    if (report) report[k] = ((local int4*)&w.clock)[k];
  }
  if (speaks) leave(counters, schedules);
}

#if !RESIDENT

KERNEL void spread(Parameters parameters, Sharing sharing STEP_BUFFERS(AS_PARAMETER)) {
  local Workspace w;
  const StepBuffers buffers = {parameters STEP_BUFFERS(AS_VALUE), &w.has_news};
  if (item_in_group() == 0) w.clock.plan = clock->plan;
  group_barrier();
  const int tickets =
      clock->status == handed_over && !is_for_host(w.clock.plan, sharing) ? w.clock.plan.tickets : 0;
  for (int ticket = get_group_id(0); ticket < tickets; ticket += get_num_groups(0)) {
    run_ticket(&buffers, &w, ticket, false);
    group_barrier();
  }
}

#endif
