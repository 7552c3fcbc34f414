// A potential of any shape, from a table. Shared by host and device; G = 1.
//
// With u = ln r and mu = z / r, the potential is a Fourier series in the azimuth,
//
//     Phi = sum over m of g_m(u, w(mu)) S^k cos(m phi), or the same with sin(m phi).
//
// Each g_m is a uniform quintic B-spline in u and w. S is R / r, and k is 0 for m = 0, 1 for odd m and 2 for
// the other m, which keeps the force continuous on the axis. The force is the gradient of this one function,
// so it conserves energy however coarse the table is.
#pragma once
#include "shared/field_shapes.h"

#ifdef __cplusplus
#include <cstdint>

namespace tucana::shared {
using std::asinh, std::expm1;
#endif

enum { spline_width = 6, highest_table_order = 32 };

/// How the potential goes on beyond the inner or the outer edge: there, its slope by u varies as r^exponent.
typedef struct {
  double mean, slope;  ///< of the potential, and of its derivative by u, over the edge's sphere
  double exponent;     ///< never 0
} TableEdge;

typedef struct {
  /// The coefficients, by term, then by radius, then by angle. On a device they lie in the components'
  /// buffer.
#ifdef __cplusplus
  union {
    const double* coefficients;
    std::int64_t doubles_ahead;
  };
#else
  long doubles_ahead;  ///< from this number to the first of them
#endif
  double first_u, intervals_per_u;
  double first_w, intervals_per_w;
  TableEdge edge[2];
  int radii, angles;  ///< how many coefficients a term has along u and along w
  int is_mirrored;    ///< whether the table covers only z > 0, and the rest is its mirror image
  int terms;
  int order[2 * highest_table_order + 2];  ///< m of each term, or -m for a sine; 0 comes first, and |m| rises
} TableShape;

static inline const GLOBAL double* coefficients_of(const GLOBAL TableShape* table) {
#ifdef __cplusplus
  return table->coefficients;
#else
  return (const global double*)table + table->doubles_ahead;
#endif
}

/// A function of one coordinate, and its derivative by that coordinate, along a body's path.
typedef struct {
  Jet value, slope;
} JetWithSlope;

/// The function f of x with the derivatives f1, f2 and f3.
static inline JetWithSlope with_slope(Jet x, double f, double f1, double f2, double f3) {
  const JetWithSlope result = {function_of(x, f, f1, f2), function_of(x, f1, f2, f3)};
  return result;
}

/// The coordinate w. Its first part crowds the nodes towards a thin disc, and its second keeps enough of them
/// near the poles.
static inline JetWithSlope polar_coordinate(Jet mu) {
  const double thinness = 0.003, evenness = 3, x = value_of(mu);
  const double q = 1 / sqrt(x * x + thinness * thinness), q3 = q * q * q;
  return with_slope(mu, asinh(x / thinness) + evenness * x, q + evenness, -x * q3,
                    (3 * x * x * q * q - 1) * q3);
}

/// The value of a function of one coordinate, and its first three derivatives.
typedef struct {
  double f[4];
} Taylor;

/// The six B-splines that do not vanish at a place, and the index of the first.
typedef struct {
  int first;
  Taylor weight[spline_width];
} SplineWeights;

/// The polynomial (c0 + c1 t + ... + c5 t^5) / 120, as a function of the coordinate t / `density`.
static inline Taylor quintic(double t, double density, double c0, double c1, double c2, double c3, double c4,
                             double c5) {
  const double k0 = 1.0 / 120, k1 = k0 * density, k2 = k1 * density, k3 = k2 * density;
  const Taylor p = {{k0 * (c0 + t * (c1 + t * (c2 + t * (c3 + t * (c4 + t * c5))))),
                     k1 * (c1 + t * (2 * c2 + t * (3 * c3 + t * (4 * c4 + t * (5 * c5))))),
                     k2 * (2 * c2 + t * (6 * c3 + t * (12 * c4 + t * (20 * c5)))),
                     k3 * (6 * c3 + t * (24 * c4 + t * (60 * c5)))}};
  return p;
}

/// At the distance `x` from the start of a spline with `count` coefficients and `density` intervals per unit.
static inline SplineWeights spline_weights(double x, double density, int count) {
  const int first = (int)fmin(fmax(density * x, 0.0), (double)(count - spline_width));
  const double t = density * x - first;
  const SplineWeights b = {
      first,
      {quintic(t, density, 1, -5, 10, -10, 5, -1), quintic(t, density, 26, -50, 20, 20, -20, 5),
       quintic(t, density, 66, 0, -60, 0, 30, -10), quintic(t, density, 26, 50, 20, -20, -20, 10),
       quintic(t, density, 1, 5, 10, 10, 5, -5), quintic(t, density, 0, 0, 0, 0, 0, 1)}};
  return b;
}

/// A function of u and w: f[a][b] is its derivative a times by u and b times by w, up to the third in all.
typedef struct {
  double f[4][4];
} Partials;

/// The spline of the six rows of six coefficients from `patch` on, less `level`.
static inline Partials spline_at(const GLOBAL double* patch, int row_length, double level,
                                 const SplineWeights* radial, const SplineWeights* polar) {
  Partials g = {{{0}}};
  UNROLLED
  for (int i = 0; i < spline_width; ++i, patch += row_length) {
    UNROLLED
    for (int b = 0; b < 4; ++b) {
      double row = 0;
      UNROLLED
      for (int j = 0; j < spline_width; ++j) row += (patch[j] - level) * polar->weight[j].f[b];
      UNROLLED
      for (int a = 0; a + b < 4; ++a) g.f[a][b] += radial->weight[i].f[a] * row;
    }
  }
  return g;
}

/// The chain rule in two coordinates: the jet of the derivative f[a][b], for a + b of at most 1.
static inline Jet partial_along(const Partials* g, int a, int b, Jet u, Jet w) {
  return function_of(u, g->f[a][b], g->f[a + 1][b], g->f[a + 2][b]) +
         function_of(w, 0, g->f[a][b + 1], g->f[a][b + 2]) +
         JET(0, 0, 2 * g->f[a + 1][b + 1] * rate_of(u) * rate_of(w));
}

/// Turns the weights at an edge into those at the distance d in u beyond it, and returns what must be added
/// to the sum. With the edge's exponent s, the mean potential goes on as (e^sd - 1) / s. A departure a from
/// the mean, which has the slope a' at the edge, goes on as e^sd (a + (a' - s a) d e^-|d|). So the force is
/// continuous, and a power law of any shape goes on exactly.
static inline Taylor continue_beyond(SplineWeights* radial, TableEdge edge, double d) {
  const double s = edge.exponent, damped = d < 0 ? s + 1 : s - 1, fading = exp(damped * d);
  double power = exp(s * d), rise = expm1(s * d) / s;
  Taylor of_value, of_slope, mean;
  // The k-th derivative of d e^(damped d) is (factor d + term) e^(damped d).
  double factor = 1, term = 0;
  UNROLLED
  for (int k = 0; k < 4; ++k) {
    of_slope.f[k] = (factor * d + term) * fading;
    of_value.f[k] = power - s * of_slope.f[k];
    mean.f[k] = edge.slope * (rise - of_slope.f[k]);
    term = factor + damped * term;
    factor *= damped;
    rise = power;
    power *= s;
  }
  UNROLLED
  for (int i = 0; i < spline_width; ++i) {
    const double value = radial->weight[i].f[0], slope = radial->weight[i].f[1];
    UNROLLED
    for (int k = 0; k < 4; ++k) radial->weight[i].f[k] = value * of_value.f[k] + slope * of_slope.f[k];
  }
  return mean;
}

/// The potential at the centre, for side 0, or at infinity, for side 1. It may be infinite.
static inline double table_limit(const GLOBAL TableShape* table, int side) {
  const TableEdge edge = table->edge[side];
  const bool converges = (side == 0) == (edge.exponent > 0);
  return converges ? edge.mean - edge.slope / edge.exponent : side == 0 ? -INFINITY : INFINITY;
}

static inline FieldJets table_jets(const GLOBAL TableShape* table, JetVector p) {
  if (value_of(dot_of(p, p)) == 0) {
    FieldJets centre = no_field();
    centre.potential = constant_jet(table_limit(table, 0));
    return centre;
  }
  // The axis has no azimuth, so a body on it is taken to be just beside it.
  const double beside = 1e-9 * fabs(value_of(p.z));
  if (table->terms > 1 && fabs(value_of(p.x)) + fabs(value_of(p.y)) < beside) p.x = add_to(p.x, 2 * beside);
  const double side = table->is_mirrored && value_of(p.z) < 0 ? -1 : 1;
  const Jet R2 = mul(p.x, p.x) + mul(p.y, p.y), r2 = R2 + mul(p.z, p.z);
  const Jet inverse_r = inverse_root_of(r2), inverse_r2 = mul(inverse_r, inverse_r);
  const Jet mu = side * mul(p.z, inverse_r), S2 = mul(R2, inverse_r2);

  const JetWithSlope w = polar_coordinate(mu);
  const SplineWeights polar =
      spline_weights(value_of(w.value) - table->first_w, table->intervals_per_w, table->angles);
  const Jet u = add_to(0.5 * log_of(r2), -table->first_u);
  const double held =
      fmin(fmax(value_of(u), 0.0), (table->radii - spline_width + 1) / table->intervals_per_u);
  SplineWeights radial = spline_weights(held, table->intervals_per_u, table->radii);
  const GLOBAL double* first_patch = coefficients_of(table) + radial.first * table->angles + polar.first;

  // The first term is summed relative to a value nearby, so that a deep potential costs the force no digits.
  double zero_point = first_patch[2 * table->angles];
  JetWithSlope beyond = {constant_jet(0), constant_jet(0)};
  if (held != value_of(u)) {
    const TableEdge edge = table->edge[held > 0];
    const Taylor mean = continue_beyond(&radial, edge, value_of(u) - held);
    beyond = with_slope(u, mean.f[0], mean.f[1], mean.f[2], mean.f[3]);
    zero_point = edge.mean;
  }

  const Jet inverse_R = table->terms > 1 ? inverse_root_of(R2) : constant_jet(0),
            inverse_R2 = mul(inverse_R, inverse_R);
  const JetPhase azimuth = {mul(p.x, inverse_R), mul(p.y, inverse_R)};
  const Jet S = mul(mul(R2, inverse_R), inverse_r), mu_over_S2 = mul(mu, mul(r2, inverse_R2));
  JetVector phase = {constant_jet(1), constant_jet(0), constant_jet(0)};  // cos(m phi) and sin(m phi)
  JetWithSlope sum = beyond;  // the potential, and its derivative by u
  Jet by_mu = constant_jet(0), by_phi = constant_jet(0);
  int m = 0;
  ROLLED
  for (int term = 0; term < table->terms; ++term) {
    const int patch_offset = term * table->radii * table->angles;
    const Partials spline =
        spline_at(first_patch + patch_offset, table->angles, term == 0 ? zero_point : 0, &radial, &polar);
    const Jet g = partial_along(&spline, 0, 0, u, w.value), g_u = partial_along(&spline, 1, 0, u, w.value),
              g_w = partial_along(&spline, 0, 1, u, w.value);

    const int order = table->order[term], k = order == 0 ? 0 : order % 2 == 0 ? 2 : 1;
    for (; m < order || m < -order; ++m) phase = turned(phase, azimuth.cosine, azimuth.sine);
    const Jet taper = k == 0 ? constant_jet(1) : k == 1 ? S : S2;
    const Jet wave = mul(taper, order < 0 ? phase.y : phase.x);
    sum.value += mul(g, wave);
    sum.slope += mul(g_u, wave);
    by_mu += mul(mul(g_w, w.slope) - (double)k * mul(g, mu_over_S2), wave);
    by_phi -= (double)order * mul(mul(g, taper), order < 0 ? phase.x : phase.y);
  }

  const JetVector outward = {p.x, p.y, constant_jet(0)};
  FieldJets field = {add_to(sum.value, zero_point),
                     turned(outward, mul(mul(by_mu, mu) - sum.slope, inverse_r2), -mul(by_phi, inverse_R2))};
  field.acceleration.z = -mul(mul(sum.slope, p.z), inverse_r2) - side * mul(mul(by_mu, S2), inverse_r);
  return field;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
