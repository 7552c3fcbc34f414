// The closest approach of two bodies that are not bound to each other. Shared by host and device.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

typedef struct {
  double time;  ///< from now; it is negative once the bodies recede
  double distance, speed;
} Approach;

/// Returns the pericentre of the hyperbola through r and v. Its distance is infinite if the bodies are bound.
static inline Approach closest_approach(Vec3 r, Vec3 v, double mass) {
  const double d = sqrt(dot(r, r)), excess2 = dot(v, v) - 2 * mass / d;  // the squared speed at infinity
  Approach approach = {0, INFINITY, 0};
  if (!(excess2 > 0)) return approach;
  const Vec3 h = cross(r, v);
  const double mass_e = sqrt(mass * mass + excess2 * dot(h, h)), excess = sqrt(excess2);
  approach.distance = dot(h, h) / (mass + mass_e);
  approach.speed = sqrt(excess2 + 2 * mass / approach.distance);
  // Kepler's equation, n t = e sinh F - F, where r.v = e sqrt(M |a|) sinh F and |a| = M / excess^2.
  const double sinh_F = dot(r, v) * excess / mass_e;
  const double surplus = fabs(sinh_F) < 1e-3 ? sinh_F * sinh_F * sinh_F / 6 : sinh_F - asinh(sinh_F);
  approach.time = -(approach.distance * sinh_F / excess + mass * surplus / (excess2 * excess));
  return approach;
}

/// The time for which the bodies stay near their least distance. A head-on approach has a floor.
static inline double duration_of(Approach approach, double encounter_distance) {
  return fmax(approach.distance, 1e-6 * encounter_distance) / fmin(approach.speed, 1e300);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
