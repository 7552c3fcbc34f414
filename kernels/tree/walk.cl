// A pass by way of the tree (Barnes & Hut 1986), with a warp for each target. It leaves the sums and the
// lists that all_pairs.cl would in a single chunk. A target's result depends on no other target.
#include "shared/direct_sum.h"
#include "tree/build.cl"
#include "tree/descent.cl"
#include "tree/sort.cl"

#define BITS SUM_BITS

/// A source's mass over the mean.
INLINE float heaviness_of(const TreeShape* shape, const global Piece* sources, int source) {
  return rough_source(sources, source).w * (float)(shape->sources * shape->inverse_mass);
}

/// Such a target may open nearly all leaves, and would keep the whole launch waiting for its warp. So a
/// work-group that has several warps walks for it together.
INLINE bool is_heavy(const TreeShape* shape, const global Piece* sources, int source) {
  return NEIGHBOURS && WARPS > 1 && heaviness_of(shape, sources, source) > 6;
}

/// Targets that lie together open the same cells, so a pass takes them in the order of their leaves, after
/// the heavy ones.
KERNEL void key_targets(TreeShape shape, BatchJob job, TREE_PARAMETERS) {
  for (int k = get_global_id(0); k < job.pass.targets; k += get_global_size(0)) {
    const int source = targets[job.pass.first + k];
    keys[k] = is_heavy(&shape, sources, source)
                  ? 0
                  : 1 + (source < shape.sources ? ranks[source] / cell_children : 0);
    items[k] = k;
  }
}

/// The host copies the results back into the list.
KERNEL void gather_targets(BatchJob job, TREE_PARAMETERS) {
  for (int k = get_global_id(0); k < job.pass.targets; k += get_global_size(0)) {
    next_items[k] = targets[job.pass.first + items[k]];
    if (NEIGHBOURS) sorted_searches[k] = searches[job.pass.first + items[k]];
  }
}

/// The first `shape.heavy_groups` work-groups take the heavy targets in turn, and each warp of the others one
/// target.
KERNEL void walk_tree(TreeShape shape, BatchJob job, TREE_PARAMETERS) {
  local Scratch all_scratch[WARPS];
  local int ballot_box[1];
  local Scratch* scratch = all_scratch + warp_in_group();
  const Batch batch = {
      .sources = sources, .targets = targets + job.pass.first, .found = {searches + job.pass.first}};
  const bool walks_together = NEIGHBOURS && WARPS > 1 && get_group_id(0) < shape.heavy_groups;
  const int parts = walks_together ? WARPS : 1, part = walks_together ? warp_in_group() : 0;
  int index = walks_together ? get_group_id(0) : warp_in_launch() - shape.heavy_groups * WARPS;
  while (index < job.pass.count && is_heavy(&shape, sources, batch.targets[index]) == walks_together) {
    // A heavy star holds more of the energy, so it opens more cells.
    const float heaviness = heaviness_of(&shape, sources, batch.targets[index]);
    Walk walk = {load_target(&batch, index), softened(job.softening2),
                 (real)(scalar)(NEIGHBOURS ? powr(clamp(heaviness, 1.0f, 1e4f), -0.44f) : 1),
                 NEIGHBOURS && batch.found.searches[index].wants_tide};
    walk.target.star = walk.target.star < shape.sources ? ranks[walk.target.star] : -1;
    walk.float_reach = SPLIT_POSITIONS ? sqrt(inner(walk.target.x, walk.target.x, 0)) / FLOAT_RANGE : 0;
    walk.part = part;
    walk.parts = parts;
    const Route route = {&shape,
                         cells,
                         ranked,
                         ranked_sources,
                         found_members + (size_t)index * job.list_capacity,
                         job.list_capacity,
                         ballot_box};
    take_walk(&walk, &route);

    if (NEIGHBOURS && part == 0 && item_in_warp() == 0) found_counts[index] = walk.found;
    post_sums(scratch, &walk.target.sum, SUM_ORDER, SUM_EXTRA);
    store_totals(scratch, parts, partials + index * SUM_TERMS, SUM_TERMS);
    if (walk.wants_tide) {
      // The tides follow the sums of the batch.
      const real trace = walk.tide.strength;
      const Sums tide = {plus(walk.tide.diagonal, 1, (Vector){trace, trace, trace}), walk.tide.others};
      post_sums(scratch, &tide, 4, false);
      store_totals(scratch, parts, partials + (job.pass.count + index) * SUM_TERMS, 6);
    }
    if (!walks_together) return;
    index += shape.heavy_groups;
  }
}

#undef BITS
