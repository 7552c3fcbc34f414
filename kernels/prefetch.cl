// Many stars do not fit a CPU's cache, so it fetches what one star needs while it works on the star before.
// Nothing here changes a result.
#pragma once
#include "stage.cl"

INLINE bool outgrows_cache(const Stage* stage) { return VECTOR_BYTES && stage->p.stars > 6000; }

INLINE void fetch_neighbours(const Stage* stage, const global int* list, int count,
                             const bool all_predicted) {
  for (int k = 0; k < count; ++k) {
    if (all_predicted) {
      fetch_early(stage->predictions + list[k], sizeof(Prediction));
    } else {
      fetch_early(stage->motion + list[k], sizeof(StoredMotion));
    }
  }
}

/// For the two steps after the one in `slot`.
INLINE void fetch_for_next_steps(const Stage* stage, const local Plan* plan, int slot) {
  if (!outgrows_cache(stage) || slot + 2 >= plan->active) return;
  const size_t capacity = stage->p.list_capacity;
  const int next = active_stars(stage)[slot + 1], after = active_stars(stage)[slot + 2];
  fetch_early(stage->far + after, sizeof(FarForce));
  fetch_early(stage->motion + after, sizeof(StoredMotion));
  fetch_early(stage->links + after, sizeof(Link));
  fetch_early(stage->neighbours + after * capacity, stage->p.wanted_neighbours * sizeof(int));
  fetch_neighbours(stage, stage->neighbours + next * capacity, stage->far[next].neighbours, plan->predicted);
}

INLINE void fetch_for_far_step(const Stage* stage, int batch, int target) {
  if (!outgrows_cache(stage)) return;
  const int capacity = stage->p.list_capacity;
  fetch_early(stage->far + star_at(stage, stage->targets[batch + target]), sizeof(FarForce));
  fetch_early(stage->outcomes + stage->searches[batch + target].slot, sizeof(Outcome));
  // The list holds places, which are rows only in the usual case.
  if (!PLACES)
    fetch_neighbours(stage, stage->found_members + target * capacity,
                     min(stage->found_counts[target], capacity), true);
}
