// One target's way down the tree: which cells it opens, and what it sums of the others and of the leaves.
#pragma once
#include "tree/tree_buffers.cl"

#define BITS SUM_BITS

/// On a GPU, the loads of so many leaves are under way together.
#define LEAVES_PER_TURN (NVIDIA ? 4 : 1)

typedef struct {
  Target target;  ///< whose star is its rank
  real softening2;
  real nearness;  ///< multiplies the squared distances of cells
  bool wants_tide;
  real float_reach;  ///< beyond it, floats alone place a source well enough
  /// Several warps may share a walk. They deal out the parents of the leaves, and part 0 also has the higher
  /// tiers and the nearby leaves.
  int part, parts;
  TideSums tide;
  int found;
} Walk;

/// What a walk reads, and where it lists the neighbours.
typedef struct {
  const TreeShape* shape;
  const global Piece *cells, *ranked;
  const global int* ranked_sources;
  global int* list;
  int capacity;
  local int* ballot_box;
} Route;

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

/// Looks at the 32 cells from `first_cell` on and, if it `sums`, adds those that it does not open. None can
/// be nearby unless their parent is.
INLINE Openings sum_cells_of(Walk* walk, const Route* route, int first_cell, bool sums, const bool nearby) {
  local int* ballot_box = route->ballot_box;
  Target* target = &walk->target;
  Openings openings = {0};
  UNROLLED
  for (int tile = 0; tile < TILES_PER_CELL; ++tile) {
    const Cell cell = load_cell(tile_of_cells(route->cells, first_cell, tile));
    Vector r = minus(cell.x, target->x);
    if (SPLIT_POSITIONS && nearby) r = plus(r, 1, minus(cell.remainder, target->remainder));
    const Vector u = minus(cell.v, target->v);
    const real r2 = inner(r, r, 0), softened2 = r2 + walk->softening2, inverse_r = inverse_root(softened2);
    const real distance = softened2 * inverse_r;
    const Mask holds = NEIGHBOURS && nearby ? may_hold_neighbours(target, cell, r, u, r2, distance) : (Mask)0;
    const Mask opens = holds | walk->nearness * r2 <= cell.opening_radius2;
    const real reach = cell.radius + walk->float_reach;
    openings.opened |= ballot(opens, ballot_box) << tile * TILE;
    if (nearby) openings.nearby |= ballot(holds | (opens & r2 <= reach * reach), ballot_box) << tile * TILE;

    const Mask is_left_out = sums ? opens : (Mask)-1;
    const real mass = is_left_out ? 0 : cell.mass, closeness = is_left_out ? 0 : inverse_r;
    add_pair(&target->sum, SUM_ORDER, mass, softened2, r, u, u);
    add_quadrupole(&target->sum, cell, scaled(r, closeness), closeness);
    if (walk->wants_tide)
      add_to_tide(&walk->tide, mass * closeness * closeness * closeness, r, closeness * closeness);
  }
  return openings;
}

/// Where a ballot needs barriers, one version serves for all cells.
INLINE Openings visit_cells(Walk* walk, const Route* route, int first_cell, bool sums, bool is_nearby) {
  if (CREW_SIZE == WARP_SIZE && !is_nearby) return sum_cells_of(walk, route, first_cell, sums, false);
  return sum_cells_of(walk, route, first_cell, sums, true);
}

/// Sums the sources of a leaf, and lists those that are neighbours.
INLINE void visit_leaf(Walk* walk, const Route* route, int leaf) {
  Target* target = &walk->target;
  uint near = 0;
  UNROLLED
  for (int k = 0; k < TILES_PER_CELL; ++k) {
    const int tile = leaf * TILES_PER_CELL + k;
    const global Piece* pieces = route->ranked + tile * PIECES_PER_TILE + item_in_warp();
    target->seen = 0;
    sum_tile(pieces, tile, -1, walk->softening2, target, SPLIT_POSITIONS, SUM_POTENTIAL);
    if (NEIGHBOURS) near |= ballot(target->seen != 0, route->ballot_box) << k * TILE;
    if (walk->wants_tide) add_far_tide(&walk->tide, pieces, target, walk->softening2);
  }
  if (near == 0) return;
  if (leaf == target->star >> 5) near &= ~(1U << target->star % cell_children);
  const int count = popcount(near);
  if (walk->found + count <= route->capacity) {
    // Each item writes down those of its own lanes.
    for (uint own = WARP_SIZE == 1 ? near : near & 1U << item_in_warp(); own != 0; own &= own - 1) {
      const uint earlier = (own & -own) - 1;
      route->list[walk->found + popcount(near & earlier)] =
          route->ranked_sources[leaf * cell_children + popcount(earlier)];
    }
  }
  walk->found += count;
}

INLINE int lowest_bit(uint bits) { return 31 - clz(bits & -bits); }

INLINE int take_lowest_bit(uint* bits) {
  const int bit = lowest_bit(*bits);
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

/// For those of the 32 leaves from `first_leaf` on that are opened.
INLINE void visit_leaves(Walk* walk, const Route* route, int first_leaf, uint distant, uint nearby) {
  while (popcount(distant) >= LEAVES_PER_TURN)
    visit_distant_leaves(walk, route->ranked, first_leaf, &distant, LEAVES_PER_TURN);
  while (distant != 0) visit_distant_leaves(walk, route->ranked, first_leaf, &distant, 1);
  while (nearby != 0) visit_leaf(walk, route, first_leaf + take_lowest_bit(&nearby));
}

INLINE void take_walk(Walk* walk, const Route* route) {
  const TreeShape* shape = route->shape;
  const uint own_leaf = (uint)walk->target.star / cell_children;
  // `parent` is the cell whose children on `tier` are in hand. The top tier has one parent in all.
  Openings waiting[most_tiers];
  uint unfinished_tiers = 0;
  bool is_nearby = true;
  for (int tier = shape->tiers - 1, parent = 0;;) {
    const int first_child = parent * cell_children;
    const bool sums = walk->part == (tier > 0 ? 0 : parent & (walk->parts - 1)), lists = walk->part == 0;
    Openings openings = {0};
    if (WARPS == 1 || tier > 0 || sums || (lists && is_nearby))
      openings = visit_cells(walk, route, shape->first_cell[tier] + first_child, sums, is_nearby);
    const uint own_cell = own_leaf >> 5 * tier;
    if (own_cell / cell_children == parent)
      openings.nearby |= openings.opened & 1U << own_cell % cell_children;
    visit_leaves(walk, route, first_child, tier == 0 && sums ? openings.opened & ~openings.nearby : 0,
                 tier == 0 && lists ? openings.nearby : 0);
    waiting[tier] = openings;
    unfinished_tiers |= (tier > 0 && openings.opened != 0) << tier;
    if (unfinished_tiers == 0) return;

    const int lowest = lowest_bit(unfinished_tiers), child = take_lowest_bit(&waiting[lowest].opened);
    unfinished_tiers ^= (waiting[lowest].opened == 0) << lowest;
    is_nearby = waiting[lowest].nearby >> child & 1;
    parent = (parent >> 5 * (lowest - tier)) * cell_children + child;
    tier = lowest - 1;
  }
}

#undef BITS
