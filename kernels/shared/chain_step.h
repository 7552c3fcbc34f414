// One step of a regularised chain: leapfrogs of 1, 2, 3, ... substeps, extrapolated to zero step. They do not
// depend on each other, so each lane takes one. Shared by host and device.
//
// `n` is the number of links. Where it is a constant, the compiler unrolls the loops.
#pragma once
#include "shared/chain.h"
#include "shared/chain_lanes.h"
#include "shared/loops.h"

#ifdef __cplusplus
#include <subsystems/averaged_lanes.hpp>
#define CHAIN_INLINE static inline
#define CHAIN_TABLE constexpr
namespace tucana::shared {
#else
#define CHAIN_INLINE static inline __attribute__((always_inline))
#define CHAIN_TABLE constant
#endif

enum { most_links = MOST_CHAIN_STARS - 1, most_rows = 8 };

/// The copies of a chain, and their Newtonian forces.
typedef struct {
  LaneVec3 r[most_links], v[most_links];
  LaneVec3 link_forces[most_links];        ///< r / |r|^3 of each link
  LaneVec3 accelerations[most_links + 1];  ///< of each star, by those that it is not linked to
} ChainCopies;

/// The places in a ChainChange. The positions of all links come before their velocities, and those
/// before the e and j of averaged pairs.
enum { change_of_time, change_of_binding, change_of_lost, change_unused, change_of_links };

/// What a step adds to a chain, as a plain list of numbers.
typedef struct {
  double of[change_of_links + 6 * most_links];
} ChainChange;

#ifdef __cplusplus
/// Only the host has post-Newtonian terms. This sets their accelerations for a kick, and returns their power.
static Lanes find_relativistic(Chain* chain, int n, const ChainCopies* copies, const Lanes& dt,
                               LaneVec3* relativistic);
/// Only the host averages pairs.
static inline int averaged_count(const Chain* chain) { return static_cast<int>(chain->averaged.size()); }
#else
static inline int averaged_count(const Chain* chain) { return 0; }
#endif

// Unlike fmin() and fmax(), these are one instruction on the host.
static inline double lesser_of(double a, double b) { return b < a ? b : a; }
static inline double greater_of(double a, double b) { return a < b ? b : a; }

static inline Vec3 link_change(const ChainChange* change, int k) {
  return load_vec3(&change->of[change_of_links + 3 * k]);
}

static inline void count_forces(Chain* chain, int passes) {
  chain->pair_forces += 0.5 * passes * ((chain->links + 1) * chain->links);
}

/// All copies start where the chain is.
CHAIN_INLINE void start_copies(const Chain* chain, int n, ChainCopies* copies) {
  UNROLLED
  for (int k = 0; k < n; ++k) {
    copies->r[k] = in_all_lanes(link_position(chain, k));
    copies->v[k] = in_all_lanes(link_velocity(chain, k));
  }
}

/// It includes that of the ballast.
CHAIN_INLINE Lanes kinetic_energy(const Chain* chain, int n, const ChainCopies* copies) {
  const ChainStar* stars = chain->stars;
  LaneVec3 u = in_all_lanes(VEC3(0, 0, 0)), momentum = u;
  UNROLLED
  for (int k = 0; k < n; ++k) momentum += stars[k + 1].mass * (u += copies->v[k]);
  u = momentum / -chain->mass;
  Lanes twice = stars[0].mass * dot(u, u);
  UNROLLED
  for (int k = 0; k < n; ++k) {
    u += copies->v[k];
    twice += stars[k + 1].mass * dot(u, u) + stars[k].ballast * dot(copies->v[k], copies->v[k]);
  }
  return twice / 2;
}

/// Finds the forces, and returns minus the potential energy with that of the ballast.
CHAIN_INLINE Lanes find_forces(const Chain* chain, int n, ChainCopies* copies) {
  const ChainStar* stars = chain->stars;
  const LaneVec3 none = in_all_lanes(VEC3(0, 0, 0));
  UNROLLED
  for (int k = 0; k <= n; ++k) copies->accelerations[k] = none;
  Lanes potential = none.x;
  UNROLLED
  for (int i = 0; i < n; ++i) {
    LaneVec3 between = none, a = none;
    copies->link_forces[i] = none;
    UNROLLED
    for (int k = i + 1; k <= n; ++k) {
      between += copies->r[k - 1];
      if (stars[i].mass + stars[k].mass == 0) continue;
      const Lanes r2 = dot(between, between) + chain->softening2, inverse_r = 1 / LANE_ROOTS(r2);
      const LaneVec3 per_mass = inverse_r * inverse_r * inverse_r * between;
      potential += stars[i].mass * stars[k].mass * inverse_r;
      if (k == i + 1) {
        copies->link_forces[i] = per_mass;
        potential += stars[i].ballast * (stars[i].mass + stars[k].mass) * inverse_r;
      } else {
        a += stars[k].mass * per_mass;
        copies->accelerations[k] -= stars[i].mass * per_mass;
      }
    }
    copies->accelerations[i] += a;
  }
  return potential;
}

CHAIN_INLINE LaneVec3 own_acceleration(const Chain* chain, const ChainCopies* copies, int link) {
  return -(chain->stars[link].mass + chain->stars[link + 1].mass) * copies->link_forces[link];
}

/// The rest of a link's acceleration. It is summed on its own, so that it keeps its digits in a collision.
CHAIN_INLINE LaneVec3 perturbation(const Chain* chain, int n, const ChainCopies* copies, int link) {
  LaneVec3 sum = copies->accelerations[link + 1] - copies->accelerations[link];
  if (link > 0) sum += chain->stars[link - 1].mass * copies->link_forces[link - 1];
  if (link + 1 < n) sum += chain->stars[link + 2].mass * copies->link_forces[link + 1];
  return sum;
}

/// Fills a row of the table for each lane. A copy that has taken its substeps stands still. Only the change
/// is summed, which the extrapolation can magnify without harm.
CHAIN_INLINE void leapfrog(Chain* chain, int n, bool is_plain, double sigma, int first_row,
                           ChainChange* table) {
  const LaneVec3 none = in_all_lanes(VEC3(0, 0, 0));
  const Lanes substeps = LANE_NUMBERS + (first_row + 1.0), h = sigma / substeps, zero = none.x;
  ChainCopies start, copies;
  start_copies(chain, n, &start);
  start_copies(chain, n, &copies);
  LaneVec3 dr[most_links], dv[most_links], relativistic[most_links];
  UNROLLED
  for (int k = 0; k < n; ++k) dr[k] = dv[k] = relativistic[k] = none;
  Lanes elapsed = zero, gained_binding = zero, lost_energy = zero, last_kick = zero;
#ifdef __cplusplus
  AveragedLanes averaged(*chain);
#endif
  for (int substep = 0;; ++substep) {
    const Lanes kick = substeps > (double)substep ? h : zero;
    const Lanes drift =
        (last_kick + kick) / 2 /
        (kinetic_energy(chain, n, &copies) + (chain->binding + gained_binding) + chain->offset);
    last_kick = kick;
    elapsed += drift;
    UNROLLED
    for (int k = 0; k < n; ++k) copies.r[k] = start.r[k] + (dr[k] += drift * copies.v[k]);
    if (substep == first_row + lane_count) break;

    Lanes potential = find_forces(chain, n, &copies);
#ifdef __cplusplus
    if (!is_plain && !chain->averaged.empty()) averaged.kick(copies.r, kick, potential, copies.accelerations);
#endif
    const Lanes dt = kick / (potential + chain->offset);
#ifdef __cplusplus
    if (!is_plain && chain->relativity.any()) {
      const Lanes work = dt * find_relativistic(chain, n, &copies, dt, relativistic);
      gained_binding -= work;
      lost_energy -= work;
    }
#endif
    UNROLLED
    for (int k = 0; k < n; ++k) {
      const LaneVec3 outside = perturbation(chain, n, &copies, k) + relativistic[k];
      const LaneVec3 a = own_acceleration(chain, &copies, k) + outside;
      const double ballast = chain->stars[k].ballast;
      if (ballast > 0) gained_binding -= ballast * dt * dot(copies.v[k] + dt / 2 * a, outside);
      copies.v[k] = start.v[k] + (dv[k] += dt * a);
    }
  }
  for (int lane = 0; lane < lane_count; ++lane) {
    double* row = table[first_row + lane].of;
    row[change_of_time] = IN_LANE(elapsed, lane);
    row[change_of_binding] = IN_LANE(gained_binding, lane);
    row[change_of_lost] = IN_LANE(lost_energy, lane);
    row[change_unused] = 0;
    for (int k = 0; k < n; ++k) {
      store_vec3(&row[change_of_links + 3 * k], in_lane(dr[k], lane));
      store_vec3(&row[change_of_links + 3 * (n + k)], in_lane(dv[k], lane));
    }
#ifdef __cplusplus
    averaged.store_changes(lane, &row[change_of_links + 6 * n]);
#endif
  }
}

/// Whether two estimates of a change agree to the tolerance.
CHAIN_INLINE bool agree(const Chain* chain, int n, const ChainChange* best, const ChainChange* next_best) {
  const double tolerance = chain->tolerance, time = best->of[change_of_time];
  bool all = fabs(time - next_best->of[change_of_time]) <= tolerance * fabs(time);
  for (int k = 0; all && k < 2 * n; ++k) {
    const Vec3 start = k < n ? link_position(chain, k) : link_velocity(chain, k - n);
    const Vec3 end = start + link_change(best, k), error = link_change(best, k) - link_change(next_best, k);
    all = dot(error, error) <= tolerance * tolerance * greater_of(dot(start, start), dot(end, end));
  }
  for (int k = 2 * n; all && k < 2 * (n + averaged_count(chain)); ++k) {
    const Vec3 error = link_change(best, k) - link_change(next_best, k);
    all = dot(error, error) <= tolerance * tolerance;
  }
  return all;
}

#define NEVILLE_WEIGHT(a, b) ((b) < (a) ? 1 / ((1.0 * (a) / (b)) * (1.0 * (a) / (b)) - 1) : 0)
#define NEVILLE_ROW(a)                                                                      \
  {                                                                                         \
    NEVILLE_WEIGHT(a, 1), NEVILLE_WEIGHT(a, 2), NEVILLE_WEIGHT(a, 3), NEVILLE_WEIGHT(a, 4), \
        NEVILLE_WEIGHT(a, 5), NEVILLE_WEIGHT(a, 6), NEVILLE_WEIGHT(a, 7)                    \
  }
/// The weights of Neville's scheme, by row and column.
CHAIN_TABLE double neville_weights[most_rows][most_rows - 1] = {
    NEVILLE_ROW(1), NEVILLE_ROW(2), NEVILLE_ROW(3), NEVILLE_ROW(4),
    NEVILLE_ROW(5), NEVILLE_ROW(6), NEVILLE_ROW(7), NEVILLE_ROW(8)};

/// Extrapolates until two estimates agree, and sets `change`. Returns the last row that it needed, or
/// `most_rows` if none was enough.
CHAIN_INLINE int extrapolate(Chain* chain, int n, bool is_plain, double sigma, ChainChange* change) {
  const int width = change_of_links + 6 * (is_plain ? n : n + averaged_count(chain));
  ChainChange table[most_rows];
  for (int row = 0; row < most_rows; ++row) {
    if (row % lane_count == 0) leapfrog(chain, n, is_plain, sigma, row, table);
    count_forces(chain, row + 1);
    for (int k = row - 1; k >= 0; --k) {
      for (int i = 0; i < width; ++i)
        table[k].of[i] = table[k + 1].of[i] + neville_weights[row][k] * (table[k + 1].of[i] - table[k].of[i]);
    }
    if (row < 2 || !agree(chain, n, &table[0], &table[1])) continue;
    for (int i = 0; i < width; ++i) change->of[i] = table[0].of[i];
    return row;
  }
  return most_rows;
}

#if defined(__cplusplus) && defined(__x86_64__) && !defined(__clang__)
#define CHAIN_HOT __attribute__((target_clones("avx2", "default"), flatten)) static
#elif defined(__cplusplus)
#define CHAIN_HOT __attribute__((flatten)) static
#else
#define CHAIN_HOT CHAIN_INLINE
#endif

/// Returns true and sets `change` if a step of `sigma` is accurate enough. It adapts the chain's next step.
CHAIN_HOT bool try_step(Chain* chain, double sigma, ChainChange* change) {
  const int n = chain->links;
#ifdef __cplusplus
  // A plain chain has neither post-Newtonian terms nor averaged pairs.
  const bool is_plain = !chain->relativity.any() && chain->averaged.empty();
  const int row = !is_plain || n > 3 ? extrapolate(chain, n, is_plain, sigma, change)
                  : n == 1           ? extrapolate(chain, 1, true, sigma, change)
                  : n == 2           ? extrapolate(chain, 2, true, sigma, change)
                                     : extrapolate(chain, 3, true, sigma, change);
#else
  // A device gets only chains of three or four stars.
  const int row =
      n == 2 ? extrapolate(chain, 2, true, sigma, change) : extrapolate(chain, 3, true, sigma, change);
#endif
  if (row == most_rows) {
    chain->sigma = fabs(sigma) / 2;
    return false;
  }
  // The last row but one gives the most time for the work.
  if (fabs(sigma) == chain->sigma)
    chain->sigma *= row < most_rows - 3 ? 2 : row < most_rows - 1 ? 1.15 : 0.85;
  return true;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
