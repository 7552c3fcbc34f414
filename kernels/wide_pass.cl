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
  for (int job = get_group_id(0) * TEAMS; job < jobs; job += get_num_groups(0) * TEAMS) {
    sum_job(&batch, job + team_in_group(), boards + team_in_group());
  }
}
