// The stars as a pass reads them. The host defines:
//   SUM_BITS         32 or 64
//   SPLIT_POSITIONS  1 for double-single: each coordinate is a float plus a float remainder
//   SUM_ORDER        0, 2, 4 or 6, as for add_pair()
#pragma once
#include "precisions.cl"

#define BITS SUM_BITS

#define TILE (TEAM_SIZE * JOIN(LANES_, SUM_BITS))

/// A source is up to four quads, in this order; those that the pass does not need take no room.
enum {
  position_and_mass = 0,
  velocity_and_weight = 1,  ///< the weight multiplies the squared radius within which it is a neighbour
  acceleration_quad = velocity_and_weight + (SUM_ORDER >= 4),
  position_remainder = acceleration_quad + (SUM_ORDER >= 6),
  quads_per_source = position_remainder + SPLIT_POSITIONS,
};

typedef Quad SourceQuad;
typedef scalar SumScalar;

/// Neighbouring items of a team, and the lanes of a vector, read neighbouring addresses.
INLINE uint quad_index(uint tile, int quad, int item) { return (tile * quads_per_source + quad) * TEAM_SIZE + item; }

INLINE void store_quad(global Quad* sources, uint star, int quad, double3 v, double w) {
  global Quad* to = sources + quad_index(star / TILE, quad, star % TILE / LANES);
#if LANES == 1
  *to = (Quad)((scalar)v.x, (scalar)v.y, (scalar)v.z, (scalar)w);
#else
  global scalar* lane = (global scalar*)to + star % LANES;
  lane[0] = v.x;
  lane[LANES] = v.y;
  lane[2 * LANES] = v.z;
  lane[3 * LANES] = w;
#endif
}

/// One star's vector, in every lane.
INLINE Vector load_target_vector(const global Quad* sources, uint star, int quad) {
  const global Quad* from = sources + quad_index(star / TILE, quad, star % TILE / LANES);
#if LANES == 1
  return xyz_of(*from);
#else
  const global scalar* lane = (const global scalar*)from + star % LANES;
  return (Vector){(real)lane[0], (real)lane[LANES], (real)lane[2 * LANES]};
#endif
}

INLINE void store_source(global Quad* sources, int star, double mass, float weight, double3 x, double3 v,
                         double3 a) {
  store_quad(sources, star, position_and_mass, x, mass);
  if (SUM_ORDER >= 4) store_quad(sources, star, velocity_and_weight, v, weight);
  if (SUM_ORDER >= 6) store_quad(sources, star, acceleration_quad, a, 0);
  const double3 rounded = (double3)((float)x.x, (float)x.y, (float)x.z);
  if (SPLIT_POSITIONS) store_quad(sources, star, position_remainder, x - rounded, 0);
}

/// Fills a place in the last tile with a source that has no mass and is nobody's neighbour.
INLINE void store_padding(global Quad* sources, int place) { store_source(sources, place, 0, 0, 1e15, 0, 0); }

#undef BITS
