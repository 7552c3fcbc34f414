// What the kernels of the tree share. On a GPU other than NVIDIA's, a work-group is one warp.
#pragma once
#include "force/all_pairs.cl"
#include "shared/tree.h"

#define BITS SUM_BITS

/// Every kernel takes the buffers of the pass and those of the tree.
#define TREE_PARAMETERS                                                                                  \
  const global Piece *sources, global int *targets, global SumScalar *partials, global Search *searches, \
      global int *found_counts, global int *found_members TREE_BUFFERS(AS_PARAMETER)

#define TILES_PER_CELL (cell_children / TILE)
#define TWIG_LEAVES (LANES > least_twig_leaves ? LANES : least_twig_leaves)
#define PIECES_PER_TILE_OF_CELLS (quads_per_cell * 4 / NUMBERS_PER_PIECE * WARP_SIZE)

INLINE int warp_in_launch(void) { return get_group_id(0) * WARPS + warp_in_group(); }

/// One cell in each lane. They are stored in tiles, as the sources are.
typedef struct {
  Vector x, remainder, v;  ///< of the centre of mass
  real mass;
  Vector diagonal, others;  ///< the sum of m d d about that centre: xx, yy, zz, and then yz, zx, xy
  real opening_radius2;
  real radius, spread, weight;  ///< the greatest distance, relative speed and weight of any of its sources
} Cell;

/// `pieces` points to this item's first piece of a tile.
INLINE Cell load_cell(const global Piece* pieces) {
  const Quad x = load_quad(pieces, 0), v = load_quad(pieces, 1), diagonal = load_quad(pieces, 2),
             others = load_quad(pieces, 3), remainder = load_quad(pieces, 4);
  return (Cell){xyz_of(x),      xyz_of(remainder), xyz_of(v), x.w,         xyz_of(diagonal),
                xyz_of(others), diagonal.w,        others.w,  remainder.w, v.w};
}

/// This item's first piece of a tile of the cells on a tier.
INLINE const global Piece* tile_of_cells(const global Piece* cells, int first_cell, int tile) {
  return cells + (first_cell / TILE + tile) * PIECES_PER_TILE_OF_CELLS + item_in_warp();
}

#undef BITS
