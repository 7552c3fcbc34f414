// One device's share of a batch that several sum: see gravity/shared_pass.hpp.
#include "all_pairs.cl"
#include "share.h"

KERNEL void sum_share(ShareJob job, const global Piece* sources, const global int* targets,
                      global SumScalar* partials, const global Search* searches, global int* found_counts,
                      global int* found_members) {
  local Board boards[TEAMS];
  const Batch batch = {.pass = job.pass,
                       .sources = sources,
                       .targets = targets + job.pass.first,
                       .partials = partials,
                       .softening2 = job.softening2,
                       .needs_remainders = !NEIGHBOURS || job.needs_remainders,
                       .found = {searches + job.pass.first, found_counts, found_members, job.list_capacity}};
  sum_job(&batch, get_group_id(0) * TEAMS + team_in_group(), boards + team_in_group());
}
