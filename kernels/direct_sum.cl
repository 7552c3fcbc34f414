// A pass on its own, driven by the host: for energies, tests and benchmarks.
#include "all_pairs.cl"
#include "direct_sum.h"

KERNEL void load_sources(SumJob job, const global Body* bodies, global Piece* sources) {
  const int i = get_global_id(0);
  if (i < job.bodies) {
    const global Body* body = bodies + i;
    store_source(sources, i, body->mass, 1, load3(body->x), load3(body->v), load3(body->a));
  } else if (i < job.pass.tiles * TILE) {
    store_padding(sources, i);
  }
}

KERNEL void sum_pairs(SumJob job, const global Piece* sources, const global int* targets,
                      global SumScalar* partials) {
  local Board boards[TEAMS];
  const Batch batch = {job.pass, sources, targets + job.pass.first, partials, job.softening2, true};
  sum_job(&batch, get_group_id(0) * TEAMS + team_in_group(), boards + team_in_group());
}

/// One item for each term of each target of the batch.
KERNEL void add_partials(SumJob job, const global SumScalar* partials, global double* totals) {
  const int target = get_global_id(0) / SUM_TERMS, term = get_global_id(0) % SUM_TERMS;
  if (target >= job.pass.count) return;
  double total = 0;
  for (int chunk = 0; chunk < job.pass.chunks; ++chunk) {
    total += partials[(target * job.pass.chunks + chunk) * SUM_TERMS + term];
  }
  totals[(size_t)(job.pass.first + target) * SUM_TERMS + term] = total;
}
