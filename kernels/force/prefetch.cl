// Many stars do not fit a CPU's cache, so it fetches what one star needs while it works on the star before.
// Nothing here changes a result.
#pragma once
#include "hermite/step_buffers.cl"

INLINE bool outgrows_cache(const StepBuffers* buffers) { return VECTOR_BYTES && buffers->p.stars > 6000; }

INLINE void fetch_neighbours(const StepBuffers* buffers, const global int* list, int count,
                             const bool all_predicted) {
  for (int k = 0; k < count; ++k) {
    if (all_predicted) {
      fetch_early(buffers->predictions + list[k], sizeof(Prediction));
    } else {
      fetch_early(buffers->motion + list[k], sizeof(StoredMotion));
    }
  }
}

/// For the two steps after the one in `active_index`.
INLINE void fetch_for_next_steps(const StepBuffers* buffers, const local Plan* plan, int active_index) {
  if (!outgrows_cache(buffers) || active_index + 2 >= plan->active) return;
  const size_t capacity = buffers->p.list_capacity;
  const int next = active_stars(buffers)[active_index + 1], after = active_stars(buffers)[active_index + 2];
  fetch_early(buffers->far + after, sizeof(FarForce));
  fetch_early(buffers->motion + after, sizeof(StoredMotion));
  fetch_early(buffers->links + after, sizeof(Link));
  fetch_early(buffers->neighbours + after * capacity, buffers->p.wanted_neighbours * sizeof(int));
  fetch_neighbours(buffers, buffers->neighbours + next * capacity, buffers->far[next].neighbours,
                   plan->predicted);
}

INLINE void fetch_for_far_step(const StepBuffers* buffers, int batch, int target) {
  if (!outgrows_cache(buffers)) return;
  const int capacity = buffers->p.list_capacity;
  fetch_early(buffers->far + star_of_source(buffers, buffers->targets[batch + target]), sizeof(FarForce));
  fetch_early(buffers->outcomes + buffers->searches[batch + target].active_index, sizeof(Outcome));
  // The pass leaves a list that overflows incomplete.
  const global int* found = buffers->found_members + target * capacity;
  const int count = buffers->found_counts[target];
  for (int k = 0; k < count && count <= capacity; ++k)
    fetch_early(buffers->predictions + star_of_source(buffers, found[k]), sizeof(Prediction));
}
