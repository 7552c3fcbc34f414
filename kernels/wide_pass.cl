// `spread` (see steps.cl) where the groups of `advance` share all phases but wide passes. On their own these
// need far fewer registers, so that more of the device's threads can run at once.
#include "sharing.h"
#include "stage.cl"

KERNEL void spread(Parameters parameters, Sharing sharing STEP_BUFFERS(AS_PARAMETER)) {
  local Board boards[TEAMS];
  const Stage stage = {parameters STEP_BUFFERS(AS_VALUE)};
  const Batch batch = batch_of(&stage, clock->plan.pass, clock->plan.target_list);
  const int jobs = clock->status == handed_over && !is_shared(clock->plan, sharing)
                       ? batch.pass.bundles * batch.pass.chunks
                       : 0;
  // Jobs are taken in order, so that all groups read the same chunk of sources, which stays in the caches.
  local int next_job;
  const int first_jobs = get_num_groups(0) * TEAMS;
  for (int job = get_group_id(0) * TEAMS; job < jobs; job = next_job) {
    sum_job(&batch, job + team_in_group(), boards + team_in_group());
    if (jobs <= first_jobs) break;
    group_barrier();
    if (item_in_group() == 0) next_job = first_jobs + atomic_add(&counters->jobs_taken, TEAMS);
    group_barrier();
  }
}
