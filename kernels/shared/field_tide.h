// Shared by host and device.
#pragma once
#include "shared/field.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// The strength of a field's tide on something of this size at x: for a point mass, m / d^3.
static inline double field_pull(const GLOBAL FieldComponent* field, int components, Vec3 x, double size) {
  const Vec3 edge = x + VEC3(size, 0, 0), none = VEC3(0, 0, 0);
  Vec3 g = none;
  for (int k = 0; k < components; ++k) g += field_force(field[k], edge, none, none, 2).acceleration;
  return sqrt(dot(g, g) / dot(edge, edge));
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
