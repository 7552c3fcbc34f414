// One step of one star. ORDER is 4 (Makino & Aarseth 1992), 6 (Nitadori & Makino 2008), or 2, where the same
// predictor and corrector are the kick-drift-kick leapfrog.
#pragma once
#include "platform/platform.cl"
#include "shared/quick.h"
#include "shared/step_state.h"

typedef struct {
  double3 a, j, s;
} Force;

INLINE Force add_forces(Force f, Force g) { return (Force){f.a + g.a, f.j + g.j, f.s + g.s}; }

typedef struct {
  double3 x, v, a, j, s, c;
  double mass, time;
} Motion;

#if VECTOR_BYTES
#define LOAD_VECTOR(v) vload4(0, v).xyz  // one instruction; something always follows the three numbers
#else
#define LOAD_VECTOR(v) (double3)(v[0], v[1], v[2])
#endif
#define STORE_VECTOR(to, v) (to[0] = v.x, to[1] = v.y, to[2] = v.z)

INLINE Motion load_motion(const global StoredMotion* from) {
  const double3 none = 0;
  return (Motion){LOAD_VECTOR(from->x),
                  LOAD_VECTOR(from->v),
                  LOAD_VECTOR(from->a),
                  ORDER >= 4 ? LOAD_VECTOR(from->j) : none,
                  ORDER >= 6 ? LOAD_VECTOR(from->s) : none,
                  ORDER >= 6 ? LOAD_VECTOR(from->c) : none,
                  from->mass,
                  from->time};
}

/// Stores all but the mass.
INLINE void store_path(global StoredMotion* to, Motion m) {
  STORE_VECTOR(to->x, m.x);
  STORE_VECTOR(to->v, m.v);
  STORE_VECTOR(to->a, m.a);
  if (ORDER >= 4) STORE_VECTOR(to->j, m.j);
  if (ORDER >= 6) STORE_VECTOR(to->s, m.s);
  if (ORDER >= 6) STORE_VECTOR(to->c, m.c);
  to->time = m.time;
}

INLINE void store_motion(global StoredMotion* to, Motion m) {
  store_path(to, m);
  to->mass = m.mass;
}

/// Position, velocity and acceleration at `time`, by Taylor series.
INLINE Motion predict(Motion m, double time) {
  const double h = time - m.time, h2 = h * 0.5, h3 = h * (1.0 / 3), h4 = h * 0.25, h5 = h * 0.2;
  if (ORDER == 6) {
    m.x += h * (m.v + h2 * (m.a + h3 * (m.j + h4 * (m.s + h5 * m.c))));
    m.v += h * (m.a + h2 * (m.j + h3 * (m.s + h4 * m.c)));
    m.a += h * (m.j + h2 * (m.s + h3 * m.c));
  } else if (ORDER == 4) {
    m.x += h * (m.v + h2 * (m.a + h3 * m.j));
    m.v += h * (m.a + h2 * m.j);
  } else {
    m.x += h * (m.v + h2 * m.a);
  }
  return m;
}

/// The star after a step of h, at whose end it feels the force f. The time is left to the caller.
INLINE Motion correct(Motion m0, Force f, double h) {
  Motion m1 = {m0.x, m0.v, f.a, f.j, f.s, m0.c, m0.mass};
  if (ORDER == 6) {
    m1.v += h * (0.5 * (m0.a + m1.a) - h * (0.1 * (m1.j - m0.j) - h * (1.0 / 120) * (m0.s + m1.s)));
    m1.x += h * (0.5 * (m0.v + m1.v) - h * (0.1 * (m1.a - m0.a) - h * (1.0 / 120) * (m0.j + m1.j)));
  } else if (ORDER == 4) {
    m1.v += h * (0.5 * (m0.a + m1.a) - h * (1.0 / 12) * (m1.j - m0.j));
    m1.x += h * (0.5 * (m0.v + m1.v) - h * (1.0 / 12) * (m1.a - m0.a));
  } else {
    m1.v += h * 0.5 * (m0.a + m1.a);
    m1.x = predict(m0, m0.time + h).x;
  }
  return m1;
}

/// The snap that a step of h should end with, where the force is f. A pair nearby whose orbit is far too fast
/// for the step puts a spike into the snap, which a and j hardly show. The quartic through the other five
/// values then gives the snap instead.
INLINE double3 smooth_snap(Motion m0, Force f, double h) {
  // In a smooth force, what the predictor misses has h ds = 3 dj = 12 da / h.
  const double3 da = f.a - (m0.a + h * (m0.j + 0.5 * h * (m0.s + h * (1.0 / 3) * m0.c)));
  const double3 dj = f.j - (m0.j + h * (m0.s + 0.5 * h * m0.c)), ds = f.s - (m0.s + h * m0.c);
  const double h2 = h * h, spike = 15;
  if (!(h2 * h2 * square(ds) > spike * spike * (h2 * square(dj) + 16 * square(da)))) return f.s;
  return m0.s + (6 * h * (m0.j + f.j) - 12 * (f.a - m0.a)) * quick_ratio(1, h2);
}

/// Derivatives of the acceleration at the end of a step: snap, crackle, and the two that follow.
typedef struct {
  double3 s, c, p, q;
} Derivatives;

/// From the cubic that fits a and j at both ends. da is a1 - a0.
INLINE Derivatives fit_cubic(double3 da, double3 j0, double3 j1, double h) {
  const double k = quick_ratio(1, h);
  return (Derivatives){(-6 * da + h * (2 * j0 + 4 * j1)) * (k * k),
                       (-12 * da + 6 * h * (j0 + j1)) * (k * k * k)};
}

/// From the quintic that fits a, j and s at both ends.
INLINE Derivatives fit_quintic(Motion m0, Motion m1, double h) {
  const double k = quick_ratio(1, h), k3 = k * k * k;
  const double3 da = m1.a - m0.a;
  return (Derivatives){m1.s, (60 * da - h * (24 * m0.j + 36 * m1.j - h * (9 * m1.s - 3 * m0.s))) * k3,
                       (360 * da - h * (168 * m0.j + 192 * m1.j - h * (36 * m1.s - 24 * m0.s))) * (k3 * k),
                       (720 * da - h * (360 * (m0.j + m1.j) - h * 60 * (m1.s - m0.s))) * (k3 * k * k)};
}
