// The path of a point that moves in a field. Shared by host and device.
#pragma once
#include "shared/jet.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

enum { guiding_centre_degree = 12 };

/// A stretch of a path, as a polynomial in (time - start) / length.
typedef struct {
  double start, length;
  double coefficient[guiding_centre_degree + 1][3];
  /// The work that a changing field has done on a unit mass along the path, as the same kind of polynomial.
  double work[guiding_centre_degree];
} GuidingCentreSegment;

typedef struct {
  Vec3 position, velocity, acceleration, jerk, snap;
} GuidingCentreMotion;

/// At the time `elapsed` after the segment's start.
static inline GuidingCentreMotion guiding_centre_motion(const GLOBAL GuidingCentreSegment* segment,
                                                        double elapsed) {
  const double rate = 1 / segment->length, tau = elapsed * rate;
  Vec3 p0 = VEC3(0, 0, 0), p1 = p0, p2 = p0, p3 = p0, p4 = p0;  // Horner's rule for the Taylor coefficients
  for (int k = guiding_centre_degree; k >= 0; --k) {
    const GLOBAL double* c = segment->coefficient[k];
    p4 = tau * p4 + p3;
    p3 = tau * p3 + p2;
    p2 = tau * p2 + p1;
    p1 = tau * p1 + p0;
    p0 = tau * p0 + VEC3(c[0], c[1], c[2]);
  }
  const double rate2 = rate * rate;
  const GuidingCentreMotion motion = {p0, rate * p1, 2 * rate2 * p2, 6 * rate2 * rate * p3,
                                      24 * rate2 * rate2 * p4};
  return motion;
}

/// The field's work on the point up to the time `elapsed` after the segment's start.
static inline Jet guiding_centre_work(const GLOBAL GuidingCentreSegment* segment, double elapsed) {
  const double rate = 1 / segment->length;
  Jet work = constant_jet(0);
  for (int k = guiding_centre_degree - 1; k >= 0; --k)
    work = mul(work, JET(elapsed * rate, rate, 0)) + constant_jet(segment->work[k]);
  return work;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
