// Lets the groups of one launch share phases, without assuming that they run at the same time.
//
// The first group to come schedules. It offers the tickets of a phase; any group may claim one, and the
// scheduler claims whatever is left. So the scheduler waits only for groups that are running, and a group
// that starts late, or never before the scheduler ends, holds nobody up. One item of each group calls these
// functions.
#pragma once
#include "platform/platform.cl"
#include "shared/step_state.h"

#define NO_TICKET (-1)
/// As the count of unclaimed tickets, it sends every group home.
#define DISMISSAL (1 << 30)
/// As the count of finished tickets, it says that no group has one.
#define NOTHING_SHARED (-1)

typedef volatile global Counters WorkQueue;

/// Whether this group schedules.
INLINE bool join(WorkQueue* queue) {
  const bool schedules = atomic_inc(&queue->groups_come) == 0;
  if (VECTOR_BYTES && schedules) queue->finished_tickets = NOTHING_SHARED;
  return schedules;
}

/// The last to go leaves the counters ready for the next launch.
INLINE void leave(WorkQueue* queue, bool schedules) {
  if (schedules) atomic_xchg(&queue->unclaimed_tickets, DISMISSAL);
  device_fence();
  if (atomic_inc(&queue->groups_gone) + 1 < get_num_groups(0)) return;
  device_fence();
  queue->unclaimed_tickets = queue->groups_come = queue->groups_gone = 0;
}

INLINE bool has_lost_a_group(WorkQueue* queue) { return queue->groups_gone > 0; }

/// Ticket 0 is the scheduler's own.
INLINE void offer(WorkQueue* queue, int tickets) {
  queue->finished_tickets = 0;
  device_fence();
  atomic_xchg(&queue->unclaimed_tickets, tickets - 1);
}

INLINE void report_finished(WorkQueue* queue) {
  device_fence();
  atomic_inc(&queue->finished_tickets);
}

/// A side job is a ticket for which its own phase does not wait, but a later one.
INLINE void begin_side_job(WorkQueue* queue) {
  atomic_inc(&queue->side_jobs);
  report_finished(queue);
}

INLINE void end_side_job(WorkQueue* queue) {
  device_fence();
  atomic_dec(&queue->side_jobs);
}

INLINE void await_side_jobs(WorkQueue* queue) {
  while (RESIDENT && acquire(&queue->side_jobs) > 0) spin_pause();
}

/// For the scheduler: another ticket, or NO_TICKET if all are taken.
INLINE int claim(WorkQueue* queue) {
  const int ticket = atomic_dec(&queue->unclaimed_tickets);
  return ticket > 0 ? ticket : NO_TICKET;
}

/// For the scheduler: waits until the others have finished that many tickets.
INLINE void await_others(WorkQueue* queue, int tickets) {
  if (!RESIDENT || tickets == 0) return;
  while (acquire(&queue->finished_tickets) < tickets) spin_pause();
  if (VECTOR_BYTES) queue->finished_tickets = NOTHING_SHARED;
}

/// For the others: the next ticket, or NO_TICKET when the launch is over. A CPU core has other uses, so there
/// a group also goes home after about a millisecond without work, unless it only waits for the others to
/// finish theirs.
INLINE int wait_for_ticket(WorkQueue* queue) {
  const int most_spins = 1 << 15;
  for (int waited = 0; waited < most_spins; waited += VECTOR_BYTES ? 1 : 0) {
    const int ticket =
        VECTOR_BYTES && queue->unclaimed_tickets <= 0 ? 0 : acquire_and_decrement(&queue->unclaimed_tickets);
    if (ticket > DISMISSAL / 2) break;
    if (ticket > 0) return ticket;
    spin_pause();
    if (VECTOR_BYTES && waited == most_spins - 1 && queue->finished_tickets != NOTHING_SHARED) waited = 0;
  }
  return NO_TICKET;
}
