// Builds the tree: gives the sources their keys, lays them out once these are sorted, and sums the cells.
#pragma once
#include "tree/tree_buffers.cl"

#define BITS SUM_BITS

enum { axis_bits = key_bits / 3 };

/// Takes a place on a grid to its index along the Hilbert curve, whose bits are then dealt in turn to the
/// three numbers (Skilling 2004).
INLINE void follow_hilbert_curve(Mask* X) {
  for (int bit = 1 << (axis_bits - 1); bit > 1; bit /= 2) {
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      const Mask is_set = (X[axis] & bit) != 0, exchanged = is_set ? 0 : (X[0] ^ X[axis]) & (bit - 1);
      X[0] ^= is_set ? bit - 1 : exchanged;
      X[axis] ^= exchanged;
    }
  }
  X[1] ^= X[0];
  X[2] ^= X[1];
  Mask gray = X[2] >> 1;
  UNROLLED
  for (int shift = 1; shift < axis_bits; shift *= 2) gray ^= gray >> shift;
  UNROLLED
  for (int axis = 0; axis < 3; ++axis) X[axis] ^= gray;
}

/// Puts two zeros after each bit.
INLINE SortKey spread_bits(SortKey x) {
  x = (x | x << 32) & 0x1f00000000ffffUL;
  x = (x | x << 16) & 0x1f0000ff0000ffUL;
  x = (x | x << 8) & 0x100f00f00f00f00fUL;
  x = (x | x << 4) & 0x10c30c30c30c30c3UL;
  return (x | x << 2) & 0x1249249249249249UL;
}

/// A warp for each leaf. Distances beyond 8 shrink to their square root, so that one grid resolves a core of
/// 0.001 and reaches 2,000. Sources that it does not tell apart only make their cells wider.
KERNEL void key_sources(TreeShape shape, TREE_PARAMETERS) {
  const int first_tile = warp_in_launch() * TILES_PER_CELL;
  for (int tile = first_tile; tile < first_tile + TILES_PER_CELL && tile * TILE < shape.sources; ++tile) {
    const Quad x = load_quad(sources + tile * PIECES_PER_TILE + item_in_warp(), position_and_mass);
    const Vector r = minus(xyz_of(x), in_every_lane(vload3(0, shape.centre)));
    real turned[3], distance2 = 0;
    UNROLLED
    for (int axis = 0; axis < 3; ++axis) {
      turned[axis] = inner(r, in_every_lane(vload3(0, shape.axes[axis])), 0);
      distance2 += turned[axis] * turned[axis];
    }
    const scalar middle = 1 << (axis_bits - 1);
    const real stretch = middle / 128 * sqrt(inverse_root(1 + distance2 / 64));
    Mask X[3];
    UNROLLED
    for (int axis = 0; axis < 3; ++axis)
      X[axis] = whole_part(fmin(fmax(middle + stretch * turned[axis], (real)0), (real)(2 * middle - 1)));
    follow_hilbert_curve(X);
    const MaskLanes first = {X[0]}, second = {X[1]}, third = {X[2]};
    for (int lane = 0; lane < LANES; ++lane) {
      const int source = tile * TILE + item_in_warp() * LANES + lane;
      keys[source] = spread_bits(first.lane[lane]) << 2 | spread_bits(second.lane[lane]) << 1 |
                     spread_bits(third.lane[lane]);
      items[source] = source;
    }
  }
}

/// A warp for each leaf.
KERNEL void rank_sources(TreeShape shape, TREE_PARAMETERS) {
  const int first = warp_in_launch() * cell_children;
  for (int rank = first + item_in_warp(); rank < first + cell_children && first < shape.sources;
       rank += WARP_SIZE) {
    if (rank >= shape.sources) {
      store_padding(ranked, rank);
      continue;
    }
    const int source = ranked_sources[rank] = items[rank];
    ranks[source] = rank;
    scalar numbers[4 * quads_per_source];
    UNROLLED
    for (int k = 0; k < 4 * quads_per_source; ++k)
      numbers[k] = ((const global scalar*)sources)[number_index(source, k / 4, k % 4)];
    UNROLLED
    for (int k = 0; k < 4 * quads_per_source; ++k)
      ((global scalar*)ranked)[number_index(rank, k / 4, k % 4)] = numbers[k];
  }
}

/// One tile of the children of the cells on a tier. A source is a cell without extent.
INLINE Cell load_children(const TreeShape* shape, const global Piece* ranked, const global Piece* cells,
                          int tier, int tile) {
  if (tier > 0) return load_cell(tile_of_cells(cells, shape->first_cell[tier - 1], tile));
  const global Piece* pieces = ranked + tile * PIECES_PER_TILE + item_in_warp();
  const Quad x = load_quad(pieces, position_and_mass);
  Cell source = {.x = xyz_of(x), .mass = x.w};
  if (SPLIT_POSITIONS) source.remainder = xyz_of(load_quad(pieces, position_remainder));
  if (SUM_ORDER >= 4) {
    const Quad v = load_quad(pieces, velocity_and_weight);
    source.v = xyz_of(v);
    source.weight = v.w;
  }
  return source;
}

/// Every item of the warp gets the sums, or else the maxima, of each of the `values` over all lanes.
INLINE void reduce_lanes(local Scratch* scratch, const real* values, scalar* results, const int count,
                         const bool greatest) {
  UNROLLED
  for (int k = 0; k < count; ++k)
    scratch->TYPED(sums_)[k][item_in_warp()] = greatest ? lane_max(values[k]) : lane_sum(values[k]);
  warp_barrier();
  for (int k = item_in_warp(); k < count; k += WARP_SIZE) {
    local scalar* row = scratch->TYPED(sums_)[k];
    scalar result = greatest ? 0 : warp_total(scratch, k);
    for (int item = 0; greatest && item < WARP_SIZE; ++item) result = max(result, row[item]);
    row[WARP_SIZE] = result;
  }
  warp_barrier();
  UNROLLED
  for (int k = 0; k < count; ++k) results[k] = scratch->TYPED(sums_)[k][WARP_SIZE];
  warp_barrier();
}

/// A cell stands for its sources beyond this distance. The octupole that it leaves out pulls as m θ^5 / b^2,
/// where b is its root mean square radius. At equal density, that error is the same for all cells if
/// θ ∝ m^(-1/15) (Dehnen 2002). The series must also converge for the outermost source.
INLINE scalar opening_radius(const TreeShape* shape, int tier, scalar mass, scalar inertia, scalar radius) {
  if (!(mass > 0)) return 1.25f * radius;
  // With these factors, all tiers together err as much as leaves alone would at the plain angle.
  const scalar angle = (scalar)shape->opening_angle * (tier == 1 ? 0.74f : 0.92f) *
                       powr((float)(mass * shape->inverse_mass), -1.0f / 15);
  const scalar b = sqrt(inertia / mass);
  const scalar for_force = max(b / angle + (radius - b) / 2, 1.25f * radius);
  if (shape->energy_error == 0) return for_force;
  // In the energy, the octupole acts on the cluster as a whole, and so as if it were no nearer than its size.
  const double width = b / shape->size, octupole = mass * shape->inverse_mass * width * width * width;
  return max(for_force, (scalar)(shape->size * sqrt(max(sqrt(octupole / shape->energy_error) - 1, 0.0))));
}

/// Of each cell on a tier.
INLINE int children_on(int tier) { return tier == 1 ? TWIG_LEAVES : cell_children; }

/// Which of this item's cells in a tile lie from `first` to `end`.
INLINE Mask lies_within(int tile, int first, int end) {
  const Mask place = tile * TILE + item_in_warp() * LANES + lane_numbers();
  return place >= first & place < end;
}

/// A warp for each cell of a tier. One that only fills the last 32 has no children, and lies far away.
KERNEL void sum_cells(TreeShape shape, int tier, TREE_PARAMETERS) {
  local Scratch all_scratch[WARPS];
  local Scratch* scratch = all_scratch + warp_in_group();
  int below = shape.sources;
  for (int lower = 0; lower < tier; ++lower) below = divide_up(below, children_on(lower));
  const int cell = warp_in_launch(), first_child = cell * children_on(tier),
            end_child = min(first_child + children_on(tier), below);
  const int first_tile = first_child / TILE,
            end_tile = first_child < below ? divide_up(end_child, TILE) : first_tile;

  real first_moments[7] = {0};
  for (int tile = first_tile; tile < end_tile; ++tile) {
    const Cell c = load_children(&shape, ranked, cells, tier, tile);
    // A cell of massless sources has its centre among them.
    const Mask exists = lies_within(tile, first_child, end_child);
    const real m = exists ? c.mass + (scalar)(1e-20 / shape.inverse_mass) : 0;
    const real terms[7] = {m * c.x.x, m * c.x.y, m * c.x.z, m * c.v.x, m * c.v.y, m * c.v.z, m};
    UNROLLED
    for (int k = 0; k < 7; ++k) first_moments[k] += terms[k];
  }
  scalar first[7];
  reduce_lanes(scratch, first_moments, first, 7, false);
  const scalar mass = first[6];
  const double3 rough = mass > 0 ? (double3)(first[0] / mass, first[1] / mass, first[2] / mass) : 1e15;
  const double3 v = mass > 0 ? (double3)(first[3] / mass, first[4] / mass, first[5] / mass) : 0;

  // The second moments are taken about the rounded centre, and the first ones then give its remainder.
  real moments[9] = {0}, extents[3] = {0};
  for (int tile = first_tile; tile < end_tile; ++tile) {
    const Cell c = load_children(&shape, ranked, cells, tier, tile);
    const Mask exists = lies_within(tile, first_child, end_child);
    const Vector d = plus(minus(c.x, in_every_lane(rough)), 1, c.remainder), u = minus(c.v, in_every_lane(v));
    const Vector md = {c.mass * d.x, c.mass * d.y, c.mass * d.z};
    const real terms[9] = {md.x * d.x + c.diagonal.x,
                           md.y * d.y + c.diagonal.y,
                           md.z * d.z + c.diagonal.z,
                           md.y * d.z + c.others.x,
                           md.z * d.x + c.others.y,
                           md.x * d.y + c.others.z,
                           md.x,
                           md.y,
                           md.z};
    UNROLLED
    for (int k = 0; k < 9; ++k) moments[k] += exists ? terms[k] : 0;
    const real reaches[3] = {sqrt(inner(d, d, 0)) + c.radius, sqrt(inner(u, u, 0)) + c.spread, c.weight};
    UNROLLED
    for (int k = 0; k < 3; ++k) extents[k] = exists ? max(extents[k], reaches[k]) : extents[k];
  }
  scalar second[9], extent[3];
  reduce_lanes(scratch, moments, second, 9, false);
  reduce_lanes(scratch, extents, extent, 3, true);
  if (item_in_warp() > 0) return;

  const scalar inverse_mass = SPLIT_POSITIONS && mass > 0 ? 1 / mass : 0;
  const scalar4 remainder = (scalar4)(second[6], second[7], second[8], 0) * inverse_mass;
  const scalar radius = extent[0] + length(remainder);
  const scalar opening = opening_radius(&shape, tier, mass, second[0] + second[1] + second[2], radius);
  const scalar numbers[4 * quads_per_cell] = {
      rough.x,     rough.y,     rough.z,     mass,               // as load_cell() reads them
      v.x,         v.y,         v.z,         extent[2],          //
      second[0],   second[1],   second[2],   opening * opening,  //
      second[3],   second[4],   second[5],   radius,             //
      remainder.x, remainder.y, remainder.z, extent[1]};
  const int place = shape.first_cell[tier] + cell;
  UNROLLED
  for (int k = 0; k < 4 * quads_per_cell; ++k)
    ((global scalar*)cells)[index_in_tiles(place, k, PIECES_PER_TILE_OF_CELLS)] = numbers[k];
}

#undef BITS
