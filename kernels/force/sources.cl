// The stars as a pass reads them. The host defines:
//   SUM_BITS         32 or 64
//   SPLIT_POSITIONS  1 for double-single: each coordinate is a float plus a float remainder
//   SUM_ORDER        0, 2, 4 or 6, as for add_pair()
#pragma once
#include "platform/precisions.cl"

#define BITS SUM_BITS

/// Floats alone give a distance to a part in a million, while the origin is no further than so many times
/// that.
#define FLOAT_RANGE 32

#define TILE (WARP_SIZE * JOIN(LANES_, SUM_BITS))

/// A source is up to four quads, in this order; those that the pass does not need take no room.
enum {
  position_and_mass = 0,
  velocity_and_weight = 1,  ///< the weight multiplies the squared radius within which it is a neighbour
  acceleration_quad = velocity_and_weight + (SUM_ORDER >= 4),
  position_remainder = acceleration_quad + (SUM_ORDER >= 6),
  quads_per_source = position_remainder + SPLIT_POSITIONS,
};

typedef scalar SumScalar;

/// What an item loads at once: one number of every lane on a CPU, 16 bytes of a quad on a GPU. A tile holds
/// the first piece of every item, then the second, and so on, so that a warp reads consecutive addresses.
#if LANES > 1
typedef real Piece;
#elif BITS == 32
typedef float4 Piece;
#else
typedef double2 Piece;
#endif

#define NUMBERS_PER_PIECE (uint)(sizeof(Piece) / sizeof(real))
#define PIECES_PER_TILE (quads_per_source * 4 / NUMBERS_PER_PIECE * WARP_SIZE)

/// `pieces` points to this item's first piece of a tile.
INLINE Quad load_quad(const global Piece* pieces, int quad) {
#if LANES > 1
  return (Quad){pieces[4 * quad], pieces[4 * quad + 1], pieces[4 * quad + 2], pieces[4 * quad + 3]};
#elif BITS == 32
  return pieces[quad * WARP_SIZE];
#else
  return (Quad)(pieces[2 * quad * WARP_SIZE], pieces[(2 * quad + 1) * WARP_SIZE]);
#endif
}

/// Where one number of the entry at `place` lies, counted in scalars.
INLINE uint index_in_tiles(uint place, int number, uint pieces_per_tile) {
  const uint piece =
      place / TILE * pieces_per_tile + number / NUMBERS_PER_PIECE * WARP_SIZE + place % TILE / LANES;
  return (piece * NUMBERS_PER_PIECE + number % NUMBERS_PER_PIECE) * LANES + place % LANES;
}

INLINE uint number_index(uint star, int quad, int component) {
  return index_in_tiles(star, 4 * quad + component, PIECES_PER_TILE);
}

INLINE void store_quad(global Piece* sources, uint star, int quad, double3 v, double w) {
  global scalar* numbers = (global scalar*)sources;
  numbers[number_index(star, quad, 0)] = v.x;
  numbers[number_index(star, quad, 1)] = v.y;
  numbers[number_index(star, quad, 2)] = v.z;
  numbers[number_index(star, quad, 3)] = w;
}

/// One star's vector, in every lane.
INLINE Vector load_target_vector(const global Piece* sources, uint star, int quad) {
  const global scalar* numbers = (const global scalar*)sources;
  return (Vector){(real)numbers[number_index(star, quad, 0)], (real)numbers[number_index(star, quad, 1)],
                  (real)numbers[number_index(star, quad, 2)]};
}

/// A source's position and mass, to a float's precision.
INLINE float4 rough_source(const global Piece* sources, uint star) {
  const global scalar* numbers = (const global scalar*)sources;
  return (float4)((float)numbers[number_index(star, position_and_mass, 0)],
                  (float)numbers[number_index(star, position_and_mass, 1)],
                  (float)numbers[number_index(star, position_and_mass, 2)],
                  (float)numbers[number_index(star, position_and_mass, 3)]);
}

INLINE void store_source(global Piece* sources, int star, double mass, float weight, double3 x, double3 v,
                         double3 a) {
  store_quad(sources, star, position_and_mass, x, mass);
  if (SUM_ORDER >= 4) store_quad(sources, star, velocity_and_weight, v, weight);
  if (SUM_ORDER >= 6) store_quad(sources, star, acceleration_quad, a, 0);
  const double3 rounded = (double3)((float)x.x, (float)x.y, (float)x.z);
  if (SPLIT_POSITIONS) store_quad(sources, star, position_remainder, x - rounded, 0);
}

/// Fills a place in the last tile with a source that has no mass and is nobody's neighbour.
INLINE void store_padding(global Piece* sources, int place) {
  store_source(sources, place, 0, 0, 1e15, 0, 0);
}

#undef BITS
