// Newtonian gravity between two stars, and its time derivatives (Nitadori & Makino 2008).
// Included once for each precision.

typedef struct {
  Vector a, j, s;
  real potential;
  real encounter_rate;  ///< at sixth order, the sum of (v / r)^4 over the sources that have mass
} Sums;

/// The squared softening length as the sums use it. Its floor is far below any distance that the precision
/// resolves. It keeps 1/r^3 finite, so that a star's force on itself is a plain zero and needs no test.
INLINE scalar softened(double softening2) {
  const double least = BITS == 32 ? 1e-24 : 1e-200;
  return (scalar)(softening2 > least ? softening2 : least);
}

/// What a source's acceleration and jerk take from its distance.
typedef struct {
  real w;      ///< m / r^3
  real alpha;  ///< r . v / r^2
} Pull;

INLINE Pull pull_of(real mass, real inverse_r, real r_dot_v) {
  const real inverse_r2 = inverse_r * inverse_r;
  return (Pull){(mass * inverse_r) * inverse_r2, r_dot_v * inverse_r2};
}

/// Adds the acceleration and, from order 4 on, the jerk. Returns the jerk over w.
INLINE Vector add_pull(Sums* sum, const int order, Pull pull, Vector r, Vector v) {
  const Vector jerk = plus(v, -3 * pull.alpha, r);
  sum->a = plus(sum->a, pull.w, r);
  if (order >= 4) sum->j = plus(sum->j, pull.w, jerk);
  return jerk;
}

/// Adds the terms of one source. r, v, a are the source's position, velocity and acceleration minus the
/// target's; r2 is r . r plus the squared softening. Order 0 is the potential alone, 2 adds the acceleration,
/// 4 the jerk and 6 the snap.
INLINE void add_pair(Sums* sum, const int order, real mass, real r2, Vector r, Vector v, Vector a) {
  const real inverse_r = inverse_root(r2), inverse_r2 = inverse_r * inverse_r;
  sum->potential -= mass * inverse_r;
  if (order < 2) return;
  const Pull pull = pull_of(mass, inverse_r, inner(r, v, -0.0f));
  const Vector jerk = add_pull(sum, order, pull, r, v);
  if (order < 6) return;
  const real v2 = inner(v, v, -0.0f), rate2 = mass > 0 ? v2 * inverse_r2 : 0;
  sum->encounter_rate += rate2 * rate2;
  const real beta = inner(r, a, v2) * inverse_r2 + pull.alpha * pull.alpha;
  const Vector snap = plus(plus(a, -6 * pull.alpha, jerk), -3 * beta, r);
  sum->s = plus(sum->s, pull.w, snap);
}

/// Puts this item's sums on its warp's scratch, for warp_total() to read after a barrier.
INLINE void post_sums(local Scratch* scratch, const Sums* sum, const int order, const bool with_potential) {
  const Vector vectors[3] = {sum->a, sum->j, sum->s};
  const int item = item_in_warp();
  UNROLLED
  for (int k = 0; k < order / 2; ++k) {
    scratch->TYPED(sums_)[3 * k][item] = lane_sum(vectors[k].x);
    scratch->TYPED(sums_)[3 * k + 1][item] = lane_sum(vectors[k].y);
    scratch->TYPED(sums_)[3 * k + 2][item] = lane_sum(vectors[k].z);
  }
  if (with_potential) scratch->TYPED(sums_)[3 * order / 2][item] = lane_sum(sum->potential);
}

INLINE scalar warp_total(const local Scratch* scratch, int term) {
  const local scalar* row = scratch->TYPED(sums_)[term];
#if WARP_SIZE == 1
  return row[0];
#else
  scalar4 sum = vload4(0, row);
  UNROLLED
  for (int k = 1; k < WARP_SIZE / 4; ++k) sum += vload4(k, row);
  return (sum.x + sum.y) + (sum.z + sum.w);
#endif
}

/// Writes the totals of the first `terms` that so many `warps` have posted, each on its own scratch. They are
/// this warp alone, or the whole group.
INLINE void store_totals(const local Scratch* scratch, int warps, global scalar* totals, int terms) {
  barrier_among(warps);
  for (int term = item_in_warp(); (warps == 1 || warp_in_group() == 0) && term < terms; term += WARP_SIZE) {
    scalar total = warp_total(scratch, term);
    for (int other = 1; other < warps; ++other) total += warp_total(scratch + other, term);
    totals[term] = total;
  }
  barrier_among(warps);
}

/// The tide of the sources in each lane, as tide_from() has it, with m / r^3 kept apart.
typedef struct {
  real strength;
  Vector diagonal, others;
} TideSums;

INLINE void add_to_tide(TideSums* sum, real strength, Vector r, real inverse_r2) {
  const real k = -3 * strength * inverse_r2;
  sum->strength += strength;
  sum->diagonal = plus(sum->diagonal, k, (Vector){r.x * r.x, r.y * r.y, r.z * r.z});
  sum->others = plus(sum->others, k, (Vector){r.y * r.z, r.z * r.x, r.x * r.y});
}

INLINE double3 lane_sums(Vector v) {
  return (double3)((double)lane_sum(v.x), (double)lane_sum(v.y), (double)lane_sum(v.z));
}
