// How an external field varies in space and in time. Shared by host and device.
#pragma once
#include "shared/field.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// A tide is found as the jerk of a body that moves. That is linear in the velocity, but a changing field
/// adds a constant to it. This speed makes the constant vanish in the rounding, and as a power of two it adds
/// none of its own.
#define GREAT_SPEED 0x1p100
/// No principal axis of a disc or a halo lies along this direction, so a body that moves so feels them all.
#define OBLIQUE VEC3(0.6, 0.48, 0.64)

/// The tidal tensor at x times `offset`: the acceleration of a body at that small offset, relative to x.
static inline Vec3 field_gradient(const GLOBAL FieldComponent* field, int count, double time, Vec3 x,
                                  Vec3 offset) {
  return (1 / GREAT_SPEED) * field_sum(field, count, time, x, GREAT_SPEED * offset, VEC3(0, 0, 0), 4).jerk;
}

/// The strength of a tide, from the probe of a body at x that moves obliquely at the great speed.
static inline double pull_in(FieldProbe probe, Vec3 x) {
  return norm(probe.plain_acceleration) / norm(x) + probe.other_jerks / GREAT_SPEED;
}

/// The strength of a field's tide on something of this size at x: for a point mass, m / d^3.
static inline double field_pull(const GLOBAL FieldComponent* field, int count, double time, Vec3 x,
                                double size) {
  const Vec3 edge = x + VEC3(size, 0, 0);
  return pull_in(probe_field(field, count, time, edge, GREAT_SPEED * OBLIQUE, VEC3(0, 0, 0), 4), edge);
}

/// A time scale that shrinks towards `moment`, so that no long step crosses it. The change that begins or
/// ends there takes `duration`.
static inline double approach_time(double time, double moment, double duration) {
  return 16 * fabs(time - moment) + 1e-6 * duration;
}

static inline double ramp_time(const GLOBAL Ramp* ramp, double time) {
  const double duration = ramp->end - ramp->start;
  if (duration == 0) return INFINITY;
  const double to_an_end =
      fmin(approach_time(time, ramp->start, duration), approach_time(time, ramp->end, duration));
  return time > ramp->start && time < ramp->end ? fmin(to_an_end, duration / 4) : to_an_end;
}

/// The shortest time in which the components that are not plain change, for a body at x with velocity v.
static inline double field_change_time(const GLOBAL FieldComponent* field, int count, double time, Vec3 x,
                                       Vec3 v) {
  double shortest = INFINITY;
  ROLLED
  for (int k = 0; k < count; ++k) {
    const GLOBAL FieldComponent* c = field + k;
    if (c->is_plain) continue;
    const double now = user_time(c, time);
    double least = fmin(ramp_time(&c->growth, now), ramp_time(&c->fading, now));
    if (c->spin != 0) least = fmin(least, 0.5 / fabs(c->spin));
    if (c->decay_time > 0) {
      // As less is left of the component, its decay may be followed more coarsely.
      const double decayed = (now - c->decay_start) / c->decay_time;
      least = fmin(least, approach_time(now, c->decay_start, c->decay_time));
      if (decayed > 0) least = fmin(least, c->decay_time * (1 + decayed * decayed / 16));
    }
    if (c->profile.kind == tensor_field) least = fmin(least, 4 * c->shape.tensor.length);
    if (c->moves || c->profile.kind == bar_field) {
      const JetVector centre = centre_at(c, now);
      const Vec3 r = c->length_unit * x - values_of(centre);
      const Vec3 u = c->length_unit / c->time_unit * v - first_rates_of(centre);
      const double passage = sqrt((dot(r, r) + c->profile.scale * c->profile.scale) / dot(u, u));
      least = fmin(least, passage);
      if (c->profile.kind == bar_field) {
        // The tide jumps at the bar's radius.
        const double distance = sqrt(dot(r, r));
        least =
            fmin(least, 8 * fabs((distance - c->shape.bar.radius) * distance / dot(r, u)) + 1e-3 * passage);
      }
    }
    shortest = fmin(shortest, least / fabs(c->time_unit));
  }
  return shortest;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
