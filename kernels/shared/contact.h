// When two stars touch. Shared by host and device.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// Whether the Kepler orbit of two bodies at r and v comes within the distance R.
static inline bool on_collision_course(Vec3 r, Vec3 v, double mass, double R) {
  const Vec3 h = cross(r, v);
  const double reach = 1.00001 * R, d = sqrt(dot(r, r));
  return R > 0 && (d <= reach || dot(h, h) <= reach * (reach * dot(v, v) + 2 * mass * (1 - reach / d)));
}

/// On such a course: a time in which they close at most half of the gap. It has a floor, so that steps of
/// this length end just inside R.
static inline double time_before_contact(Vec3 r, Vec3 v, double mass, double R) {
  const double d = sqrt(dot(r, r)), half_gap = fmax(d - R, 1e-3 * R) / 2;
  return half_gap / sqrt(dot(v, v) + 2 * mass * half_gap / (d * (d - half_gap)));
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
