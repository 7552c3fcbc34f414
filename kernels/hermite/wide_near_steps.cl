// The near steps of a large block, in a launch of their own. `advance` gives each star 32 items, which is
// quickest for a few stars. Here a warp has fewer, so that many more stars are under way at once.
#define SORTS_NO_LISTS
#include "hermite/near_steps.cl"

KERNEL void spread_near_steps(Parameters parameters STEP_BUFFERS(AS_PARAMETER)) {
  local Workspace w;
  const StepBuffers buffers = {parameters STEP_BUFFERS(AS_VALUE), &w.has_news};
  const int active = clock->status == handed_over && clock->plan.phase == near_phase ? clock->plan.active : 0;
  if (get_group_id(0) * WARPS >= active) return;
  if (item_in_group() == 0) w.clock.plan = clock->plan;
  group_barrier();
  for (int first = get_group_id(0) * WARPS; first < active; first += get_num_groups(0) * WARPS)
    near_steps(&buffers, &w, first, min(first + WARPS, active), false);
}
