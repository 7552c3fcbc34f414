// A pass that the host drives: for energies and benchmarks, and for one device's share of a pass of the step
// loop (see gravity/shared_pass.hpp).
#include "force/all_pairs.cl"
#include "shared/direct_sum.h"

KERNEL void load_sources(Load load, const global Body* bodies, global Piece* sources) {
  const int i = get_global_id(0);
  if (i < load.bodies) {
    const global Body* body = bodies + i;
    store_source(sources, load.first + i, body->mass, 1, load3(body->x), load3(body->v), load3(body->a));
  } else if (i < load.places) {
    store_padding(sources, load.first + i);
  }
}

KERNEL void sum_pairs(BatchJob job, const global Piece* sources, const global int* targets,
                      global SumScalar* partials, const global Search* searches, global int* found_counts,
                      global int* found_members) {
  local Scratch scratch[WARPS];
  const Batch batch = {.pass = job.pass,
                       .sources = sources,
                       .targets = targets + job.pass.first,
                       .partials = partials,
                       .softening2 = job.softening2,
                       .needs_remainders = !NEIGHBOURS || job.needs_remainders,
                       .found = {searches + job.pass.first, found_counts, found_members, job.list_capacity}};
  sum_job(&batch, get_group_id(0) * WARPS + warp_in_group(), scratch + warp_in_group());
}

/// One item for each term of each target of the batch.
KERNEL void add_partials(Pass pass, const global int* targets, const global SumScalar* partials,
                         global double* totals) {
  const int target = get_global_id(0) / SUM_TERMS, term = get_global_id(0) % SUM_TERMS;
  if (target >= pass.count) return;
  double total = 0;
  for (int chunk = 0; chunk < pass.chunks; ++chunk) {
    total += partials[(target * pass.chunks + chunk) * SUM_TERMS + term];
  }
  totals[(size_t)targets[pass.first + target] * SUM_TERMS + term] = total;
}
