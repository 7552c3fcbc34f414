// The force from a list of neighbours, in double precision. Only they are predicted.
#pragma once
#include "hermite/step_buffers.cl"
#include "shared/contact.h"

/// The tide of all lanes of some TideSums, in either precision.
#define TIDE_OF(sums) \
  ((Tide){lane_sums((sums).diagonal) + (double)lane_sum((sums).strength), lane_sums((sums).others)})

#define BITS 64

/// Turns one row of four numbers for each lane into four numbers with a lane for each row.
INLINE Quad transpose(const double4* rows) {
#if LANES == 1
  return rows[0];
#else
#if LANES == 2
  const real q[4] = {rows[0].lo, rows[0].hi, rows[1].lo, rows[1].hi};
#elif LANES == 4
  const real q[4] = {rows[0], rows[1], rows[2], rows[3]};
#else
  const real q[4] = {(real)(rows[0], rows[1]), (real)(rows[2], rows[3]), (real)(rows[4], rows[5]),
                     (real)(rows[6], rows[7])};
#endif
  const real xz[2] = {(real)(q[0].even, q[1].even), (real)(q[2].even, q[3].even)};
  const real yw[2] = {(real)(q[0].odd, q[1].odd), (real)(q[2].odd, q[3].odd)};
  return (Quad){(real)(xz[0].even, xz[1].even), (real)(yw[0].even, yw[1].even), (real)(xz[0].odd, xz[1].odd),
                (real)(yw[0].odd, yw[1].odd)};
#endif
}

INLINE int greatest_lane(Mask numbers) {
  const MaskLanes each = {numbers};
  int greatest = 0;
  UNROLLED
  for (int lane = 0; lane < LANES; ++lane) greatest = max(greatest, (int)each.lane[lane]);
  return greatest;
}

/// A star at the time of the block. A small block predicts only the stars that it needs.
INLINE Motion predicted(const StepBuffers* buffers, uint star, double now, const bool all_predicted) {
  if (!all_predicted) return predict(load_motion(buffers->motion + star), now);
  const global Prediction* p = buffers->predictions + star;
  return (Motion){.x = LOAD_VECTOR(p->x), .v = LOAD_VECTOR(p->v), .a = LOAD_VECTOR(p->a), .mass = p->mass};
}

/// Members of one subsystem lie at one point, but for the rounding of a prediction: this, squared.
INLINE double coincident2(double3 x) { return 1e-30 * square(x); }

/// The mass that moves with a star: that of its subsystem, if it takes the steps of one.
INLINE double body_mass(const StepBuffers* buffers, int star) {
  const int subsystem = buffers->links[star].subsystem;
  return subsystem < 0 ? buffers->motion[star].mass : buffers->subsystems[subsystem].mass;
}

/// The distance at which two stars of these masses merge. The reach of a subsystem is no star to be torn
/// apart.
INLINE double contact_radius(const StepBuffers* buffers, int star, double mass, int other,
                             double other_mass) {
  if (!CONTACTS) return 0;
  const double R1 = buffers->radii[star], R2 = buffers->radii[other];
  if (!DISRUPTIONS || buffers->links[star].subsystem >= 0 || buffers->links[other].subsystem >= 0)
    return R1 + R2;
  return merging_distance(mass, R1, other_mass, R2, buffers->p.relativity.inverse_light_speed);
}

/// Post-Newtonian terms act between two bodies within this distance for each unit of their mass. Beyond it
/// they would turn an orbit by less than 2e-9 radians.
INLINE double relativistic_reach(const Parameters* p) {
  return 1e10 * p->relativity.inverse_light_speed * p->relativity.inverse_light_speed;
}

/// What tides.cl needs to know of an item's share of a list.
typedef struct {
  Tide tide;  ///< on a subsystem
  /// Only these entries may be so close that they and the star are more than two points to each other.
  int first_close, end_close;
} TidalSums;

typedef struct {
  Sums sums;  ///< with the encounter rate, or for a far step the sum of the squared relative speeds, as the
              ///< potential
  bool suspicious;  ///< whether any neighbour may collide, or be within the reach of relativity
  TidalSums tides;
} NearSums;

/// This item's share of a list. A list has room for a whole number of warp loads, and holds valid stars
/// beyond its count too. `volume` is the star's close_volume().
INLINE NearSums sum_list(const StepBuffers* buffers, double now, int star, const global int* list, int count,
                         const bool all_predicted, const bool far_step, double volume) {
  const real softening2 = softened(buffers->p.softening2);
  // On a GPU, each entry is fetched before it is known to be needed.
  int entry = list[item_in_warp() * LANES];
  const Motion own = predicted(buffers, star, now, all_predicted);
  const real coincident = SUBSYSTEMS ? coincident2(own.x) : 0;
  const double own_mass = RELATIVITY ? body_mass(buffers, star) : 0;
  // A fast star that coasts is a neighbour from so far that it takes no less time to come than others do.
  // Only the sixth order, once it has taken a step, sees it coming without the help of short far steps.
  const real most_speed2 =
      ORDER == 6 && square(own.a) > 0 ? 2 * (square(own.v) + 1 / buffers->p.inverse_fast_speed2) : INFINITY;
  Sums sum = {0};
  real speed2 = 0, suspects = 0;
  const bool has_tides = has_subsystems(buffers);
  const bool is_subsystem = has_tides && buffers->links[star].subsystem >= 0;
  TideSums tide = {0};
  const double per_mass = buffers->p.inverse_mean_mass;
  const double pull = has_tides ? max(body_mass(buffers, star), quick_ratio(1, per_mass)) : 0;
  Mask from_first_close = 0, end_close = 0;
  for (int k = item_in_warp() * LANES; k < count; k += WARP_SIZE * LANES) {
    double4 x[LANES], v[LANES], a[LANES];
    UNROLLED
    for (int lane = 0; lane < LANES; ++lane) {
      const int neighbour = LANES == 1 ? entry : list[k + lane];
      const Motion other = predicted(buffers, neighbour, now, all_predicted);
      x[lane] = (double4)(other.x, other.mass);
      v[lane] = CONTACTS ? (double4)(other.v, buffers->radii[neighbour]) : other.v.xyzz;
      a[lane] = (double4)(other.a, has_tides ? buffers->tidal_volumes[neighbour] : 0);
    }
    if (LANES == 1) entry = list[min(k + WARP_SIZE, buffers->p.list_capacity - 1)];
    const Quad position = transpose(x), velocity = transpose(v), acceleration = transpose(a);
    const Vector r = minus(xyz_of(position), in_every_lane(own.x));
    const Vector dv = minus(xyz_of(velocity), in_every_lane(own.v));
    const Vector da = minus(xyz_of(acceleration), in_every_lane(own.a));
    const real r2 = inner(r, r, softening2);
    const Mask listed = (lane_numbers() < count - k) & !(r2 <= coincident);
    add_pair(&sum, ORDER, listed ? position.w : 0, listed ? r2 : 1, r, dv, da);
    const real v2 = inner(dv, dv, -0.0f);
    const Mask coasts = inner(da, da, -0.0f) * r2 < v2 * v2;
    speed2 += listed ? (coasts & v2 > most_speed2 ? most_speed2 : v2) : 0;
    if (has_tides) {
      const real inverse_r = inverse_root(listed ? r2 : 1), inverse_r2 = inverse_r * inverse_r;
      const real inverse_r3 = listed & (r2 > coincident + softening2) ? inverse_r * inverse_r2 : 0;
      const Mask is_close = (acceleration.w * pull + (position.w * per_mass + 1) * volume) * inverse_r3 > 1;
      from_first_close = is_close & from_first_close == 0 ? count - k - lane_numbers() : from_first_close;
      end_close = is_close ? k + 1 + lane_numbers() : end_close;
      if (is_subsystem) add_to_tide(&tide, position.w * inverse_r3, r, inverse_r2);
    }
    if (CONTACTS) {
      // A tidal radius is under M / 2m radii, where m is the lighter mass. The test is multiplied through by
      // (2m)^2.
      const real m = own.mass, M = position.w + m, rv = inner(r, dv, -0.0f), one = 1;
      const real lighter = position.w < m ? position.w : m;
      const real share = DISRUPTIONS ? (lighter > 0 ? 2 * lighter : M) : one;
      const real R = 1.001 * (velocity.w + buffers->radii[star]) * (DISRUPTIONS ? M : one);
      suspects += share * share * (inner(r, r, -0.0f) * v2 - rv * rv) <= R * (R * v2 + 2 * share * M) & listed
                      ? one
                      : 0;
    }
    if (RELATIVITY) {
      const real reach = relativistic_reach(&buffers->p) * (position.w + own_mass), one = 1;
      suspects += r2 < reach * reach & listed ? one : 0;
    }
  }
  sum.potential = far_step ? speed2 : sum.encounter_rate;
  const TidalSums tides = {TIDE_OF(tide), count - greatest_lane(from_first_close), greatest_lane(end_close)};
  return (NearSums){sum, lane_sum(suspects) > 0, tides};
}

/// Each warp sums the force on its star, for warp_force() to find under `near_totals`. A far step also gets
/// the speeds, and knows that all stars are predicted. Returns what this item found in its
/// share of the list.
INLINE NearSums sum_neighbours(const StepBuffers* buffers, local Workspace* w, int star,
                               const global int* list, int count, const bool far_step, double volume) {
  const local Plan* plan = &w->clock.plan;
  const NearSums own = far_step || plan->predicted
                           ? sum_list(buffers, plan->now, star, list, count, true, far_step, volume)
                           : sum_list(buffers, plan->now, star, list, count, false, far_step, volume);
  total_sums(w, near_totals, &own.sums, ORDER, far_step || ORDER == 6);
  return own;
}

#undef BITS
