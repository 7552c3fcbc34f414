// The inner loop of tucana: one job of a pass (see pass.h). The items and lanes of a warp take different
// sources, so a single target keeps them all busy. The host defines:
//   SUM_POTENTIAL  1 to sum the potential too
//   NEIGHBOURS     1 to list neighbours and leave them out
//   BUNDLE         targets in a job
//   TILES_PER_TURN of the loop, so that loads are under way early
//   STAGED         1 to sum a far force with sum_in_stages()
// Where the targets are not among the sources, grape_probes.cl comes first and defines PROBES.
#pragma once
#include "force/neighbour_search.cl"
#include "force/sources.cl"
#include "shared/pass.h"

#define BITS SUM_BITS

/// A sixth-order sum without the potential has the encounter rate in its place.
#define SUM_EXTRA (SUM_POTENTIAL || SUM_ORDER == 6)
#define SUM_TERMS (3 * SUM_ORDER / 2 + SUM_EXTRA)
/// Tiles between two looks at the neighbours seen: the bits of an int.
#define RUN 32

typedef struct {
  Pass pass;
  const global Piece* sources;
  const global int* targets;  ///< the stars of the batch
  global scalar* partials;    ///< [target][chunk][term]
  double softening2;
  bool needs_remainders;  ///< false where double-single would give what single does
  FoundLists found;
#ifdef PROBES
  Probes probes;
#endif
} Batch;

typedef struct {
  int star;
  Vector x, remainder, v, a;
  real radius2, twice_look_ahead;
  Mask seen;
  Sums sum;
#ifdef PROBES
  NearestSearch nearest_search;
#endif
} Target;

INLINE Target load_target(const Batch* batch, int index) {
  Target target = {batch->targets[index]};
  target.x = load_target_vector(batch->sources, target.star, position_and_mass);
  if (SPLIT_POSITIONS) target.remainder = load_target_vector(batch->sources, target.star, position_remainder);
  if (SUM_ORDER >= 4) target.v = load_target_vector(batch->sources, target.star, velocity_and_weight);
  if (SUM_ORDER >= 6) target.a = load_target_vector(batch->sources, target.star, acceleration_quad);
  if (NEIGHBOURS) {
    const Search search = batch->found.searches[index];
    target.radius2 = search.radius * search.radius;
    target.twice_look_ahead = 2 * search.look_ahead;
  }
#ifdef PROBES
  target.nearest_search = start_nearest_search(batch->probes, index);
#endif
  return target;
}

INLINE Vector from_target(const Target* target, Quad x, Quad remainder, const bool split) {
  const Vector r = minus(xyz_of(x), target->x);
  return split ? plus(r, 1, minus(xyz_of(remainder), target->remainder)) : r;
}

typedef struct {
  Vector r, v;
} Relative;

INLINE Relative relative_to(const Target* target, const global Piece* pieces, const bool split) {
  const Quad x = load_quad(pieces, position_and_mass);
  return (Relative){from_target(target, x, split ? load_quad(pieces, position_remainder) : x, split),
                    minus(xyz_of(load_quad(pieces, velocity_and_weight)), target->v)};
}

/// Marks the target's neighbours among some sources with `bit`, and returns the masses without theirs.
INLINE real far_mass(Target* target, Mask bit, real mass, real weight, real r2, real r_dot_v,
                     real softening2) {
  const Mask near =
      is_neighbour(r2, r_dot_v, target->twice_look_ahead, target->radius2 * weight + softening2);
  target->seen = near ? target->seen | bit : target->seen;
  return near ? 0 : mass;
}

/// This item's sources of one tile act on the targets. `bit` marks a neighbour among them.
INLINE void sum_tile(const global Piece* pieces, int tile, Mask bit, real softening2, Target* targets,
                     const bool split, const bool skip_self) {
  const Quad x = load_quad(pieces, position_and_mass);
  const Quad v = SUM_ORDER >= 4 ? load_quad(pieces, velocity_and_weight) : x;
  const Quad a = SUM_ORDER >= 6 ? load_quad(pieces, acceleration_quad) : x;
  const Quad remainder = split ? load_quad(pieces, position_remainder) : x;
  UNROLLED
  for (int t = 0; t < BUNDLE; ++t) {
    Target* target = targets + t;
    const Vector r = from_target(target, x, remainder, split), dv = minus(xyz_of(v), target->v);
    real mass = x.w;
#ifdef PROBES
    const real r2 = search_pair(&target->nearest_search, r, v.w, &mass, skip_self);
#else
    const real r2 = inner(r, r, softening2);
    if (skip_self) mass = lane_numbers() == target->star - tile * TILE - item_in_warp() * LANES ? 0 : mass;
#endif
    if (NEIGHBOURS) mass = far_mass(target, bit, mass, v.w, r2, inner(r, dv, -0.0f), softening2);
    add_pair(&target->sum, SUM_ORDER, mass, r2, r, dv, minus(xyz_of(a), target->a));
  }
}

/// Adds the tide of those of this item's sources in a tile that are no neighbours of the target.
INLINE void add_far_tide(TideSums* tide, const global Piece* pieces, const Target* target, real softening2) {
  const Quad x = load_quad(pieces, position_and_mass), v = load_quad(pieces, velocity_and_weight);
  const Vector r = minus(xyz_of(x), target->x), dv = minus(xyz_of(v), target->v);
  const real r2 = inner(r, r, softening2), inverse_r = inverse_root(r2), inverse_r2 = inverse_r * inverse_r;
  const Mask near =
      is_neighbour(r2, inner(r, dv, -0.0f), target->twice_look_ahead, target->radius2 * v.w + softening2);
  add_to_tide(tide, (near ? 0 : x.w) * inverse_r * inverse_r2, r, inverse_r2);
}

/// As sum_tile(), for up to a run of tiles and one target. A CPU with 16 vector registers can neither hold a
/// whole pair's work nor overlap one pair with the next, but it can do both for each of these three stages.
INLINE void sum_in_stages(const global Piece* pieces, int tiles, real softening2, Target* target,
                          const bool split) {
  real r2[RUN], r_dot_v[RUN];
  Pull pulls[RUN];
  const global Piece* tile = pieces;
  ROLLED
  for (int k = 0; k < tiles; ++k, tile += PIECES_PER_TILE) {
    const Relative s = relative_to(target, tile, split);
    r2[k] = inner(s.r, s.r, softening2);
    r_dot_v[k] = inner(s.r, s.v, -0.0f);
  }
  Mask bit = 1;
  Target own = *target;  // the compiler keeps a copy in registers
  tile = pieces;
  ROLLED
  for (int k = 0; k < tiles; ++k, tile += PIECES_PER_TILE, bit += bit) {
    const real mass = far_mass(&own, bit, load_quad(tile, position_and_mass).w,
                               load_quad(tile, velocity_and_weight).w, r2[k], r_dot_v[k], softening2);
    pulls[k] = pull_of(mass, inverse_root(r2[k]), r_dot_v[k]);
  }
  tile = pieces;
  ROLLED
  for (int k = 0; k < tiles; ++k, tile += PIECES_PER_TILE) {
    const Relative s = relative_to(target, tile, split);
    add_pull(&own.sum, 4, pulls[k], s.r, s.v);
  }
  target->seen = own.seen;
  target->sum = own.sum;
}

INLINE void sum_run(const Batch* batch, Target* targets, int first_tile, int end_tile, const bool split,
                    const bool skip_self) {
  const real softening2 = softened(batch->softening2);
  const global Piece* pieces = batch->sources + first_tile * PIECES_PER_TILE + item_in_warp();
  if (STAGED) {
    ROLLED
    for (int t = 0; t < BUNDLE; ++t)
      sum_in_stages(pieces, end_tile - first_tile, softening2, targets + t, split);
    return;
  }
  Mask bit = 1;
  ROLLED
  for (int tile = first_tile; tile < end_tile; tile += TILES_PER_TURN) {
    UNROLLED
    for (int k = 0; k < TILES_PER_TURN; ++k, bit += bit, pieces += PIECES_PER_TILE) {
      sum_tile(pieces, tile + k, bit, softening2, targets, split, skip_self);
    }
  }
}

/// Every warp of the group must call this; one with nothing to do passes a job past the last.
INLINE void sum_job(const Batch* batch, uint job, local Scratch* scratch) {
  const Pass pass = batch->pass;
  const int chunk = job / pass.bundles;
  const int first_target = (job - chunk * pass.bundles) * BUNDLE;
  const int real_targets = chunk < pass.chunks ? pass.count - first_target : 0;
  const int first_tile = chunk * pass.chunk_tiles;
  const int end_tile = min(first_tile + pass.chunk_tiles, pass.tiles);

  Target targets[BUNDLE];
  UNROLLED
  for (int t = 0; t < BUNDLE; ++t) targets[t] = load_target(batch, min(first_target + t, pass.count - 1));

  for (int run = first_tile; run < end_tile; run += RUN) {
    const int run_end = min(run + RUN, end_tile);
    bool meets_self = false;  // which only the potential would notice
    UNROLLED
    for (int t = 0; t < BUNDLE; ++t) {
#ifdef PROBES
      meets_self |= search_run(&targets[t].nearest_search, run, run_end);
#else
      meets_self |= (uint)targets[t].star / TILE - run < RUN;
#endif
    }
    if (SUM_POTENTIAL && meets_self) {
      sum_run(batch, targets, run, run_end, SPLIT_POSITIONS, true);
    } else if (SPLIT_POSITIONS && batch->needs_remainders) {
      sum_run(batch, targets, run, run_end, true, false);
    } else {
      sum_run(batch, targets, run, run_end, false, false);
    }
    UNROLLED
    for (int t = 0; t < BUNDLE; ++t) {
      if (NEIGHBOURS && t < real_targets) {
        list_neighbours(batch->found, first_target + t, targets[t].star, run, targets[t].seen,
                        WARP_SIZE == 1 && pass.chunks == 1);
      }
      targets[t].seen = 0;
    }
  }

  UNROLLED
  for (int t = 0; t < BUNDLE; ++t) {
    if (!SUM_POTENTIAL) targets[t].sum.potential = targets[t].sum.encounter_rate;
    post_sums(scratch, &targets[t].sum, SUM_ORDER, SUM_EXTRA);
    store_totals(scratch, 1, batch->partials + ((first_target + t) * pass.chunks + chunk) * SUM_TERMS,
                 t < real_targets ? SUM_TERMS : 0);
#ifdef PROBES
    end_nearest_search(&targets[t].nearest_search, batch->probes, (first_target + t) * pass.chunks + chunk,
                       t < real_targets, scratch);
#endif
  }
}

/// Afterwards, this item's share of the partial sums of one target of the batch.
INLINE void add_chunks(double* sums, const global scalar* partials, int target, int chunks) {
  UNROLLED
  for (int term = 0; term < SUM_TERMS; ++term) sums[term] = 0;
  for (int chunk = item_in_warp(); chunk < chunks; chunk += WARP_SIZE) {
    UNROLLED
    for (int term = 0; term < SUM_TERMS; ++term)
      sums[term] += partials[(target * chunks + chunk) * SUM_TERMS + term];
  }
}

#undef BITS
