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
  /// Several warps may share a walk. They deal out the visits to twigs, and part 0 also has the higher tiers
  /// and the nearby leaves.
  int part, parts, twig_visits;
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

/// Some of the cells of a visit, as bits.
typedef struct {
  uint opened;  ///< too close to stand for their sources
  uint nearby;  ///< those of them that may hold a neighbour, or a source that floats alone do not place
} Openings;

/// The cells that a warp looks at together, as this item sees them.
typedef struct {
  int first;  ///< its cell in the first lane of the first tile, counted within the tier
  int tier;
  bool exists;  ///< false if the item has none
  bool sums;    ///< false if another warp sums them
} Visit;

/// Sums the cells in so many tiles, but for those that it opens. None can be nearby unless their parent is.
INLINE Openings sum_tiles(Walk* walk, const Route* route, Visit visit, const int tiles, const bool nearby) {
  local int* ballot_box = route->ballot_box;
  Target* target = &walk->target;
  const uint place = route->shape->first_cell[visit.tier] + visit.first;
  const global Piece* pieces = route->cells + place / TILE * PIECES_PER_TILE_OF_CELLS + place % TILE / LANES;
  const uint own_leaf = (uint)target->star / cell_children;
  const int own_cell = visit.tier == 0 ? own_leaf : own_leaf / TWIG_LEAVES >> 5 * (visit.tier - 1);
  const Mask exists = visit.exists ? -1 : 0;
  Openings openings = {0};
  UNROLLED
  for (int tile = 0; tile < tiles; ++tile) {
    const Cell cell = load_cell(pieces + tile * PIECES_PER_TILE_OF_CELLS);
    Vector r = minus(cell.x, target->x);
    if (SPLIT_POSITIONS && nearby) r = plus(r, 1, minus(cell.remainder, target->remainder));
    const Vector u = minus(cell.v, target->v);
    const real r2 = inner(r, r, 0), softened2 = r2 + walk->softening2, inverse_r = inverse_root(softened2);
    const real distance = softened2 * inverse_r;
    const Mask holds = NEIGHBOURS && nearby ? may_hold_neighbours(target, cell, r, u, r2, distance) : (Mask)0;
    const Mask opens = exists & (holds | walk->nearness * r2 <= cell.opening_radius2);
    const real reach = cell.radius + walk->float_reach;
    const Mask is_own = visit.first + tile * TILE + lane_numbers() == own_cell;
    openings.opened |= ballot(opens, ballot_box) << tile * TILE;
    if (nearby)
      openings.nearby |= ballot(opens & (holds | is_own | r2 <= reach * reach), ballot_box) << tile * TILE;

    const Mask is_left_out = visit.sums && visit.exists ? opens : (Mask)-1;
    const real mass = is_left_out ? 0 : cell.mass, closeness = is_left_out ? 0 : inverse_r;
    add_pair(&target->sum, SUM_ORDER, mass, softened2, r, u, u);
    add_quadrupole(&target->sum, cell, scaled(r, closeness), closeness);
    if (walk->wants_tide)
      add_to_tide(&walk->tide, mass * closeness * closeness * closeness, r, closeness * closeness);
  }
  return openings;
}

/// Where a ballot needs barriers, one version serves for all cells.
INLINE Openings visit_cells(Walk* walk, const Route* route, Visit visit, const int tiles, bool is_nearby) {
  if (CREW_SIZE == WARP_SIZE && !is_nearby) return sum_tiles(walk, route, visit, tiles, false);
  return sum_tiles(walk, route, visit, tiles, true);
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

/// The twigs whose leaves are looked at together.
#define TWIGS_PER_VISIT (WARP_SIZE > 1 ? WARP_SIZE / TWIG_LEAVES : 1)

typedef struct {
  int first;    ///< of their parent's children
  uint chosen;  ///< a byte for each, which counts from that one
} Twigs;

INLINE int leaf_of(Twigs twigs, uint bit) {
  return (twigs.first + (twigs.chosen >> 8 * (bit / TWIG_LEAVES) & 255)) * TWIG_LEAVES + bit % TWIG_LEAVES;
}

/// As visit_leaf(), for `count` of the `leaves` of some twigs, of which none is nearby.
INLINE void visit_distant_leaves(Walk* walk, const global Piece* ranked, Twigs twigs, uint* leaves,
                                 const int count) {
  Target* target = &walk->target;
  const global Piece* first = ranked + item_in_warp();
  uint again = *leaves;
  UNROLLED
  for (int leaf = 0; leaf < count; ++leaf) {
    const global Piece* pieces =
        first + leaf_of(twigs, take_lowest_bit(leaves)) * TILES_PER_CELL * PIECES_PER_TILE;
    UNROLLED
    for (int k = 0; k < TILES_PER_CELL; ++k, pieces += PIECES_PER_TILE) {
      const Relative s = relative_to(target, pieces, false);
      add_pair(&target->sum, SUM_ORDER, load_quad(pieces, position_and_mass).w,
               inner(s.r, s.r, walk->softening2), s.r, s.v, s.v);
    }
  }
  while (walk->wants_tide && again != *leaves) {
    const global Piece* pieces =
        first + leaf_of(twigs, take_lowest_bit(&again)) * TILES_PER_CELL * PIECES_PER_TILE;
    for (int k = 0; k < TILES_PER_CELL; ++k)
      add_far_tide(&walk->tide, pieces + k * PIECES_PER_TILE, target, walk->softening2);
  }
}

/// Goes through the leaves of the opened twigs from `first_twig` on, beginning with the nearby twigs.
INLINE void visit_twigs(Walk* walk, const Route* route, int first_twig, Openings waiting) {
  waiting.opened &= ~waiting.nearby;
  while ((waiting.opened | waiting.nearby) != 0) {
    const bool is_nearby = waiting.nearby != 0;
    Twigs twigs = {first_twig};
    int count = 0;
    for (; count < TWIGS_PER_VISIT && (waiting.opened | waiting.nearby) != 0; ++count)
      twigs.chosen |=
          (waiting.nearby != 0 ? take_lowest_bit(&waiting.nearby) : take_lowest_bit(&waiting.opened))
          << 8 * count;
    const bool sums = (walk->twig_visits++ & (walk->parts - 1)) == walk->part, lists = walk->part == 0;
    if (WARPS > 1 && !sums && !(lists && is_nearby)) continue;

    const Visit visit = {leaf_of(twigs, item_in_warp()), 0, item_in_warp() < count * TWIG_LEAVES, sums};
    const int tiles = TWIGS_PER_VISIT * TWIG_LEAVES / TILE;
    Openings leaves = visit_cells(walk, route, visit, tiles, is_nearby);
    uint distant = sums ? leaves.opened & ~leaves.nearby : 0;
    while (popcount(distant) >= LEAVES_PER_TURN)
      visit_distant_leaves(walk, route->ranked, twigs, &distant, LEAVES_PER_TURN);
    while (distant != 0) visit_distant_leaves(walk, route->ranked, twigs, &distant, 1);
    if (!lists) leaves.nearby = 0;
    while (leaves.nearby != 0) visit_leaf(walk, route, leaf_of(twigs, take_lowest_bit(&leaves.nearby)));
  }
}

INLINE void take_walk(Walk* walk, const Route* route) {
  const TreeShape* shape = route->shape;
  // `parent` is the cell whose children on `tier` are in hand. The top tier has one parent in all.
  Openings waiting[most_tiers];
  uint unfinished_tiers = 0;
  bool is_nearby = true;
  for (int tier = shape->tiers - 1, parent = 0;;) {
    const Visit visit = {parent * cell_children + item_in_warp(), tier, true, walk->part == 0};
    Openings openings = visit_cells(walk, route, visit, TILES_PER_CELL, is_nearby);
    visit_twigs(walk, route, parent * cell_children, tier == 1 ? openings : (Openings){0});
    waiting[tier] = openings;
    unfinished_tiers |= (tier > 1 && openings.opened != 0) << tier;
    if (unfinished_tiers == 0) return;

    const int lowest = lowest_bit(unfinished_tiers), child = take_lowest_bit(&waiting[lowest].opened);
    unfinished_tiers ^= (waiting[lowest].opened == 0) << lowest;
    is_nearby = waiting[lowest].nearby >> child & 1;
    parent = (parent >> 5 * (lowest - tier)) * cell_children + child;
    tier = lowest - 1;
  }
}

#undef BITS
