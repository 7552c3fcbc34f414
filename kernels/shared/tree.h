// The tree of the sources, as its kernels are told of it. Shared by host and device.
//
// The sources are sorted along a Hilbert curve. A leaf is 32 successive sources, a twig is a few successive
// leaves, and a cell on any higher tier is 32 successive cells of the tier below. So the tree has no
// pointers, and a warp takes all children of a cell, or of several twigs, at once.
#pragma once
#include "shared/pass.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

enum {
  cell_children = 32,
  least_twig_leaves = 8,  ///< there are as many as a CPU's vector has lanes, if that is more
  most_tiers = 5,
  quads_per_cell = 5,
  key_bits = 54,
  digit_bits = 8,
  digit_values = 1 << digit_bits
};

typedef struct {
  /// The curve winds through the space of axes . (x - centre), in which the stars have a size of about 1.
  double centre[3], axes[3][3];
  double inverse_mass;   ///< of all sources
  double opening_angle;  ///< for a cell that has all their mass; see opening_radius() in build.cl
  double size;           ///< of the stars
  double energy_error;   ///< if above 0, it limits the share of the energy by which one cell may err
  int sources;
  int tiers;  ///< the leaves are tier 0, the twigs tier 1, and the last has at most 32 cells
  int first_cell[most_tiers + 1];
  int heavy_groups;  ///< of a walk, which take its heavy targets
} TreeShape;

/// One round of a radix sort, by the digit that begins at bit `shift`. Each warp takes a segment of the keys.
typedef struct {
  int keys, segments, segment_length, shift;
} SortRound;

/// X(element type, name) for every buffer of the tree's kernels.
#define TREE_BUFFERS(X)                                                            \
  X(SortKey, keys)                                                                 \
  X(int, items)         /* what each key stands for */                             \
  X(SortKey, next_keys) /* after a round of the sort */                            \
  X(int, next_items)                                                               \
  X(int, digit_counts)   /* for each digit in each segment, then for each digit */ \
  X(Piece, ranked)       /* the sources in their order along the curve */          \
  X(int, ranked_sources) /* by rank, the index of each source */                   \
  X(int, ranks)          /* by source index */                                     \
  X(Piece, cells)                                                                  \
  X(Search, sorted_searches)

#ifdef __cplusplus
using SortKey = unsigned long long;
}  // namespace tucana::shared
#else
typedef ulong SortKey;
#endif
