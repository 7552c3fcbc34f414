// A pass by way of the tree (Barnes & Hut 1986), with a warp for each target. It leaves the sums and the
// lists that all_pairs.cl would in a single chunk. A target's result depends on no other target.
#include "shared/direct_sum.h"
#include "tree/build.cl"
#include "tree/sort.cl"

#define BITS SUM_BITS

/// On a GPU, the loads of so many leaves are under way together.
#define LEAVES_PER_TURN (NVIDIA ? 4 : 1)

/// Targets that lie together open the same cells, so a pass takes them in the order of their leaves.
KERNEL void key_targets(TreeShape shape, BatchJob job, TREE_PARAMETERS) {
  for (int k = get_global_id(0); k < job.pass.targets; k += get_global_size(0)) {
    const int source = targets[job.pass.first + k];
    keys[k] = source < shape.sources ? ranks[source] / cell_children : 0;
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

typedef struct {
  Target target;  ///< whose star is its rank
  real softening2;
  real nearness;  ///< multiplies the squared distances of cells
  bool wants_tide;
  real float_reach;  ///< beyond it, floats alone place a source to a part in a million
  TideSums tide;
  int found;
} Walk;

/// Whether is_neighbour() may hold for any source of a cell at r, which moves at u.
INLINE Mask may_hold_neighbours(const Target* target, Cell cell, Vector r, Vector u, real r2, real distance) {
  const real t = target->twice_look_ahead / 2, b = cell.radius;
  const real drift2 = t * t * inner(u, u, 0), ahead2 = r2 + 2 * t * inner(r, u, 0) + drift2;
  const real reach2 = drift2 + 2 * t * (distance + b) * cell.spread + target->radius2 * cell.weight;
  // This is ahead < b + reach, without the roots.
  const real excess = ahead2 - b * b - reach2;
  return excess * fabs(excess) <= 4 * b * b * reach2;
}

/// Adds the quadrupoles of the cells in the direction n. Their share of the jerk is too small to matter.
INLINE void add_quadrupole(Sums* sum, Cell cell, Vector n, real inverse_r) {
  const Vector D = cell.diagonal, O = cell.others;
  const Vector In = {D.x * n.x + O.z * n.y + O.y * n.z, O.z * n.x + D.y * n.y + O.x * n.z,
                     O.y * n.x + O.x * n.y + D.z * n.z};
  const real inverse_r2 = inverse_r * inverse_r;
  const real along = inner(n, In, 0) * inverse_r2, trace = (D.x + D.y + D.z) * inverse_r2;
  sum->potential += (0.5f * trace - 1.5f * along) * inverse_r;
  const Vector pull = plus(scaled(n, 7.5f * along - 1.5f * trace), -3 * inverse_r2, In);
  sum->a = plus(sum->a, inverse_r2, pull);
}

/// Some of 32 cells, as bits.
typedef struct {
  uint opened;  ///< too close to stand for their sources
  uint nearby;  ///< those of them that may hold a neighbour, or a source that floats alone do not place
} Openings;

/// Sums the 32 cells from `first_cell` on, but for those that it opens.
INLINE Openings visit_cells(Walk* walk, const global Piece* cells, int first_cell, local int* ballot_box) {
  Target* target = &walk->target;
  Openings openings = {0};
  UNROLLED
  for (int tile = 0; tile < TILES_PER_CELL; ++tile) {
    const Cell cell = load_cell(tile_of_cells(cells, first_cell, tile));
    Vector r = minus(cell.x, target->x);
    if (SPLIT_POSITIONS) r = plus(r, 1, minus(cell.remainder, target->remainder));
    const Vector u = minus(cell.v, target->v);
    const real r2 = inner(r, r, 0), softened2 = r2 + walk->softening2, inverse_r = inverse_root(softened2);
    const real distance = softened2 * inverse_r;
    const Mask holds = NEIGHBOURS ? may_hold_neighbours(target, cell, r, u, r2, distance) : (Mask)0;
    const Mask opens = holds | walk->nearness * r2 <= cell.opening_radius2;
    const real reach = cell.radius + walk->float_reach;
    openings.opened |= ballot(opens, ballot_box) << tile * TILE;
    openings.nearby |= ballot(holds | (opens & r2 <= reach * reach), ballot_box) << tile * TILE;

    const real mass = opens ? 0 : cell.mass, closeness = opens ? 0 : inverse_r;
    add_pair(&target->sum, SUM_ORDER, mass, softened2, r, u, u);
    add_quadrupole(&target->sum, cell, scaled(r, closeness), closeness);
    if (walk->wants_tide)
      add_to_tide(&walk->tide, mass * closeness * closeness * closeness, r, closeness * closeness);
  }
  return openings;
}

/// Sums the sources of a leaf, and lists those that are neighbours.
INLINE void visit_leaf(Walk* walk, const global Piece* ranked, const global int* ranked_sources, int leaf,
                       global int* list, int capacity, local int* ballot_box) {
  Target* target = &walk->target;
  uint near = 0;
  UNROLLED
  for (int k = 0; k < TILES_PER_CELL; ++k) {
    const int tile = leaf * TILES_PER_CELL + k;
    const global Piece* pieces = ranked + tile * PIECES_PER_TILE + item_in_warp();
    target->seen = 0;
    sum_tile(pieces, tile, -1, walk->softening2, target, SPLIT_POSITIONS, SUM_POTENTIAL);
    if (NEIGHBOURS) near |= ballot(target->seen != 0, ballot_box) << k * TILE;
    if (walk->wants_tide) add_far_tide(&walk->tide, pieces, target, walk->softening2);
  }
  if (near == 0) return;
  if (leaf == target->star >> 5) near &= ~(1U << target->star % cell_children);
  const int count = popcount(near);
  if (walk->found + count <= capacity) {
    // Each item writes down those of its own lanes.
    for (uint own = WARP_SIZE == 1 ? near : near & 1U << item_in_warp(); own != 0; own &= own - 1) {
      const uint earlier = (own & -own) - 1;
      list[walk->found + popcount(near & earlier)] = ranked_sources[leaf * cell_children + popcount(earlier)];
    }
  }
  walk->found += count;
}

INLINE int take_lowest_bit(uint* bits) {
  const int bit = 31 - clz(*bits & -*bits);
  *bits &= *bits - 1;
  return bit;
}

/// As visit_leaf(), for `count` of the `leaves` from `first_leaf` on, of which none is nearby.
INLINE void visit_distant_leaves(Walk* walk, const global Piece* ranked, int first_leaf, uint* leaves,
                                 const int count) {
  Target* target = &walk->target;
  const global Piece* first = ranked + first_leaf * TILES_PER_CELL * PIECES_PER_TILE + item_in_warp();
  uint again = *leaves;
  UNROLLED
  for (int leaf = 0; leaf < count; ++leaf) {
    const global Piece* pieces = first + take_lowest_bit(leaves) * TILES_PER_CELL * PIECES_PER_TILE;
    UNROLLED
    for (int k = 0; k < TILES_PER_CELL; ++k, pieces += PIECES_PER_TILE) {
      const Relative s = relative_to(target, pieces, false);
      add_pair(&target->sum, SUM_ORDER, load_quad(pieces, position_and_mass).w,
               inner(s.r, s.r, walk->softening2), s.r, s.v, s.v);
    }
  }
  while (walk->wants_tide && again != *leaves) {
    const global Piece* pieces = first + take_lowest_bit(&again) * TILES_PER_CELL * PIECES_PER_TILE;
    for (int k = 0; k < TILES_PER_CELL; ++k)
      add_far_tide(&walk->tide, pieces + k * PIECES_PER_TILE, target, walk->softening2);
  }
}

KERNEL void walk_tree(TreeShape shape, BatchJob job, TREE_PARAMETERS) {
  local Scratch all_scratch[WARPS];
  local int ballot_box[1];
  local Scratch* scratch = all_scratch + warp_in_group();
  const int index = warp_in_launch();
  if (index >= job.pass.count) return;
  const Batch batch = {
      .sources = sources, .targets = targets + job.pass.first, .found = {searches + job.pass.first}};
  // A heavy star holds more of the energy, so it opens more cells.
  const float heaviness =
      rough_source(sources, batch.targets[index]).w * (float)(shape.sources * shape.inverse_mass);
  Walk walk = {load_target(&batch, index), softened(job.softening2),
               (real)(scalar)(NEIGHBOURS ? powr(clamp(heaviness, 1.0f, 1e4f), -0.44f) : 1),
               NEIGHBOURS && batch.found.searches[index].wants_tide};
  walk.target.star = walk.target.star < shape.sources ? ranks[walk.target.star] : -1;
  walk.float_reach = SPLIT_POSITIONS ? sqrt(inner(walk.target.x, walk.target.x, 0)) / 32 : 0;
  const uint own_leaf = (uint)walk.target.star / cell_children;
  global int* list = found_members + (size_t)index * job.list_capacity;

  // `parent` is the cell whose children on `tier` are in hand. The top tier has one parent in all.
  uint waiting[most_tiers];
  for (int tier = shape.tiers - 1, parent = 0;;) {
    const int first_child = parent * cell_children;
    Openings openings = visit_cells(&walk, cells, shape.first_cell[tier] + first_child, ballot_box);
    uint opened = tier > 0 ? openings.opened : 0;
    if (tier == 0) {
      if (own_leaf / cell_children == parent)
        openings.nearby |= openings.opened & 1U << own_leaf % cell_children;
      uint distant = openings.opened & ~openings.nearby;
      while (popcount(distant) >= LEAVES_PER_TURN)
        visit_distant_leaves(&walk, ranked, first_child, &distant, LEAVES_PER_TURN);
      while (distant != 0) visit_distant_leaves(&walk, ranked, first_child, &distant, 1);
      while (openings.nearby != 0) {
        visit_leaf(&walk, ranked, ranked_sources, first_child + take_lowest_bit(&openings.nearby), list,
                   job.list_capacity, ballot_box);
      }
    }
    for (; opened == 0 && tier + 1 < shape.tiers; parent /= cell_children) opened = waiting[++tier];
    if (opened == 0) break;
    parent = parent * cell_children + take_lowest_bit(&opened);
    waiting[tier--] = opened;
  }

  if (NEIGHBOURS && item_in_warp() == 0) found_counts[index] = walk.found;
  post_sums(scratch, &walk.target.sum, SUM_ORDER, SUM_EXTRA);
  store_totals(scratch, partials + index * SUM_TERMS, SUM_TERMS);
  if (!walk.wants_tide) return;
  // The tides follow the sums of the batch.
  const real trace = walk.tide.strength;
  const Sums tide = {plus(walk.tide.diagonal, 1, (Vector){trace, trace, trace}), walk.tide.others};
  post_sums(scratch, &tide, 4, false);
  store_totals(scratch, partials + (job.pass.count + index) * SUM_TERMS, 6);
}

#undef BITS
