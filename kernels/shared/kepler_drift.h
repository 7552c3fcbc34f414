// Motion along any conic, in universal variables. Shared by host and device; G = 1.
#pragma once
#include "shared/loops.h"
#include "shared/quick.h"
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// Lagrange's coefficients, less 1 where they start from it: r gains f r + g v, and v gains df r + dg v.
typedef struct {
  double f, g, df, dg;
  double dt, X;  ///< the time, and the universal anomaly: the integral of dt / r
} Drift;

/// The position and velocity of one body as seen from another.
typedef struct {
  Vec3 r, v;
} Separation;

static inline Separation drifted(Separation state, Drift d) {
  const Separation result = {state.r + (d.f * state.r + d.g * state.v),
                             state.v + (d.df * state.r + d.dg * state.v)};
  return result;
}

typedef struct {
  double c2, c3;
} Stumpff;

/// c2 = (1 - cos x) / x^2 and c3 = (x - sin x) / x^3 for z = x^2, from their series at a fraction of x.
static inline Stumpff stumpff(double z) {
  int halvings = 0;
  ROLLED
  for (; fabs(z) > 0.25 && halvings < 30; ++halvings) z *= 0.25;
  const double z2 = z * z;
  Stumpff c = {(1.0 / 2 - z * (1.0 / 24)) +
                   z2 * ((1.0 / 720 - z * (1.0 / 40320)) +
                         z2 * ((1.0 / 3628800 - z * (1.0 / 479001600)) + z2 * (1.0 / 87178291200.0))),
               (1.0 / 6 - z * (1.0 / 120)) +
                   z2 * ((1.0 / 5040 - z * (1.0 / 362880)) +
                         z2 * ((1.0 / 39916800 - z * (1.0 / 6227020800.0)) + z2 * (1.0 / 1307674368000.0)))};
  ROLLED
  for (; halvings > 0; --halvings, z *= 4) {
    const double c1 = 1 - z * c.c3;
    c.c3 = 0.25 * (c.c2 + (1 - z * c.c2) * c.c3);
    c.c2 = 0.5 * c1 * c1;
  }
  return c;
}

/// `excess` is M - r0 times the binding, which is M / a.
static inline Drift drift_from(double mass, double r0, double inverse_r0, double u, double excess, double G1,
                               double G2, double dt, double X) {
  const double inverse_r = quick_ratio(1, r0 + u * G1 + excess * G2);
  const Drift drift = {-mass * G2 * inverse_r0,
                       r0 * G1 + u * G2,
                       -mass * G1 * inverse_r0 * inverse_r,
                       -mass * G2 * inverse_r,
                       dt,
                       X};
  return drift;
}

/// The drift of two bodies with this total mass over the universal anomaly X.
static inline Drift drift_by_anomaly(Vec3 r, Vec3 v, double mass, double X) {
  const double r0 = quick_sqrt(dot(r, r)), inverse_r0 = quick_ratio(1, r0), u = dot(r, v);
  const double binding = 2 * mass * inverse_r0 - dot(v, v);
  const Stumpff c = stumpff(binding * X * X);
  const double G2 = X * X * c.c2, G3 = X * X * X * c.c3, G1 = X - binding * G3;
  return drift_from(mass, r0, inverse_r0, u, mass - binding * r0, G1, G2, r0 * G1 + u * G2 + mass * G3, X);
}

/// The drift of two bodies with this total mass over dt, which should be no more than about a period. It
/// solves r0 G1 + (r.v) G2 + M G3 = dt by the iteration of Laguerre and Conway. All is NaN if that fails.
static inline Drift kepler_drift(Vec3 r, Vec3 v, double mass, double dt) {
  const double r0 = quick_sqrt(dot(r, r)), inverse_r0 = quick_ratio(1, r0), u = dot(r, v);
  const double binding = 2 * mass * inverse_r0 - dot(v, v), excess = mass - binding * r0;
  double X = dt * inverse_r0;
  const double curving = 0.5 * u * X * inverse_r0;
  if (fabs(curving) < 0.5 && fabs(excess) * X * X < 3 * r0) {
    X *= 1 - curving;
  } else {
    X = copysign(fmin(fabs(X), cbrt(quick_ratio(6 * fabs(dt), mass))), dt);
  }
  double G1 = 0, G2 = 0, G3 = 0, dX = NAN;
  ROLLED
  for (int round = 0; round < 20; ++round) {
    const Stumpff c = stumpff(binding * X * X);
    G2 = X * X * c.c2;
    G3 = X * X * X * c.c3;
    G1 = X - binding * G3;
    const double miss = r0 * G1 + u * G2 + mass * G3 - dt, slope = r0 + u * G1 + excess * G2;
    const double bend = u * (1 - binding * G2) + excess * G1;
    const double step =
        quick_ratio(-5 * miss, slope + quick_sqrt(fabs(16 * slope * slope - 20 * miss * bend)));
    // The error that is left goes as the cube of the step.
    if (fabs(step) * r0 <= 2e-6 * fabs(X) * fmin(slope, r0)) {
      dX = step;
      break;
    }
    X += step;
  }
  const double G0 = 1 - binding * G2;
  G2 += dX * (G1 + 0.5 * dX * G0);
  G1 += dX * (G0 - 0.5 * dX * binding * G1);
  return drift_from(mass, r0, inverse_r0, u, excess, G1, G2, dt, X + dX);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
