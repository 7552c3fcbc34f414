// The fields that follow from a profile of enclosed mass. Shared by host and device; G = 1.
//
// Each is that of a sphere with the mass M(R) within R, where R^2 = x^2 + y^2 + Z(z)^2 + core^2. Only
// M(R) and the height Z(z) differ from one to the next.
#pragma once

#include "shared/loops.h"
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
using std::exp, std::log, std::log1p, std::sqrt;
#endif

enum {
  plummer_field,      ///< a point mass if its scale is 0
  disc_field,         ///< Miyamoto & Nagai (1975)
  logarithmic_field,  ///< Binney (1981)
  hernquist_field,    ///< Hernquist (1990)
  nfw_field,          ///< Navarro, Frenk & White (1996)
  bulge_field,        ///< the density r^-1.8 exp(-(r / scale)^2) of Bovy (2015)
  profile_count
};

typedef struct {
  double mass;      ///< times G; of the logarithmic field, the mass per radius, or the circular speed squared
  double scale;     ///< a radius
  double vertical;  ///< the disc's scale height, or the logarithmic field's flattening
  int kind;
  int unused;
} FieldProfile;

/// What a field does to a moving body of unit mass.
typedef struct {
  Vec3 acceleration, jerk, snap;
  double power;         ///< the potential's partial derivative by time
  double power_change;  ///< the rate of change of `power` along the body's path
} FieldForce;

#define GAMMA_OF_0_6 1.4891922488128171
#define GAMMA_OF_0_1 9.5135076986687318

/// The regularised lower incomplete gamma function P(a, x) for 0 < a < 1, given `front` = x^a e^-x /
/// Gamma(a). A series or Legendre's continued fraction, each summed from its tail as one fraction.
static inline double gamma_share(double a, double x, double front) {
  double above = 1, below = 1;
  if (x < 3) {
    ROLLED
    for (int n = 28; n > 0; --n) {
      below *= a + n;
      above = below + x * above;
    }
    return front * above / (a * below);
  }
  below = 0;
  ROLLED
  for (int n = 2 + (int)(75 / x); n > 0; --n) {
    const double next = (x + (2 * n - 1 - a)) * above - n * (n - a) * below;
    below = above;
    above = next;
  }
  return 1 - front * below / above;
}

/// ln(1 + x) - x / (1 + x). Where the two would cancel, the logarithm is the series of 2 artanh t.
static inline double nfw_mass(double x) {
  if (x > 1) return log1p(x) - x / (1 + x);
  const double t = x / (2 + x), t2 = t * t;
  double above = 0, below = 1;
  ROLLED
  for (int n = 35; n > 1; n -= 2) {
    above = below + n * t2 * above;
    below *= n;
  }
  return 2 * t2 * (1 / (1 + t) + t * above / below);
}

/// M(R), R M' and R M'' / M', for a mass of 1.
typedef struct {
  double mass, growth, bend;
} EnclosedMass;

static inline EnclosedMass enclosed_mass(const GLOBAL FieldProfile* c, double R) {
  EnclosedMass m = {1, 0, 0};
  if (c->kind == logarithmic_field) {
    m.mass = m.growth = R;
  } else if (c->kind == hernquist_field || c->kind == nfw_field) {
    const double inverse = 1 / (R + c->scale), inner = R * inverse, outer = c->scale * inverse;
    const bool nfw = c->kind == nfw_field;
    m.mass = nfw ? nfw_mass(R / c->scale) : inner * inner;
    m.growth = inner * inner * (nfw ? 1 : 2 * outer);
    m.bend = outer - (nfw ? 1 : 2) * inner;
  } else if (c->kind == bulge_field && R < 7 * c->scale) {  // less than 1e-21 of it lies beyond
    const double xi = R * R / (c->scale * c->scale), front = exp(0.6 * log(xi) - xi) * (1 / GAMMA_OF_0_6);
    m.mass = gamma_share(0.6, xi, front);
    m.growth = 2 * front;
    m.bend = 0.2 - 2 * xi;
  }
  return m;
}

/// Z(z) and its first three derivatives.
typedef struct {
  double Z, first, second, third;
} Height;

static inline Height height_in(const GLOBAL FieldProfile* c, double z) {
  Height h = {z, 1, 0, 0};
  if (c->kind == logarithmic_field) {
    h.first = 1 / c->vertical;
    h.Z = z * h.first;
  } else if (c->kind == disc_field) {
    const double zeta = sqrt(z * z + c->vertical * c->vertical), inverse = 1 / zeta;
    h.Z = c->scale + zeta;
    h.first = z * inverse;
    h.second = c->vertical * inverse * c->vertical * inverse * inverse;
    h.third = -3 * h.first * h.second * inverse;
  }
  return h;
}

static inline double radius_squared_in(const GLOBAL FieldProfile* c, Vec3 Y) {
  return dot(Y, Y) + (c->kind == plummer_field || c->kind == logarithmic_field ? c->scale * c->scale : 0);
}

/// On a body at x with velocity v and total acceleration a. Order 2 gives the acceleration, 4 the jerk too,
/// and 6 the snap; the rest is zero. So is everything at the very centre of a cusp or a point mass.
static inline FieldForce profile_force(const GLOBAL FieldProfile* c, Vec3 x, Vec3 v, Vec3 a, int order) {
  FieldForce f = {VEC3(0, 0, 0), VEC3(0, 0, 0), VEC3(0, 0, 0)};
  const Height h = height_in(c, x.z);
  const Vec3 Y = VEC3(x.x, x.y, h.Z);
  const double R2 = radius_squared_in(c, Y);
  if (R2 == 0) return f;

  // The acceleration is -g n, with g = M / R^3 and n half the gradient of R^2.
  const double R = sqrt(R2), inverse2 = 1 / R2, unit = c->mass * inverse2 * inverse2 * R;
  const EnclosedMass m = enclosed_mass(c, R);
  const double g = unit * m.mass;
  const Vec3 n = VEC3(x.x, x.y, h.Z * h.first);
  f.acceleration = -g * n;
  if (order < 4) return f;

  const double g1 = unit * (m.growth - 3 * m.mass);       // R g'
  const double nz1 = h.first * h.first + h.Z * h.second;  // the derivative of n.z by z
  const double alpha = dot(n, v) * inverse2, g_dot = g1 * alpha;
  const Vec3 n_dot = VEC3(v.x, v.y, nz1 * v.z);
  f.jerk = -g * n_dot - g_dot * n;
  if (order < 6) return f;

  const double g2 = unit * (m.growth * (m.bend - 6) + 12 * m.mass);  // R^2 g''
  const double nz2 = 3 * h.first * h.second + h.Z * h.third;
  const double g_ddot = (g2 - g1) * alpha * alpha + g1 * (dot(n_dot, v) + dot(n, a)) * inverse2;
  const Vec3 n_ddot = VEC3(a.x, a.y, nz1 * a.z + nz2 * v.z * v.z);
  f.snap = -g * n_ddot - 2 * g_dot * n_dot - g_ddot * n;
  return f;
}

/// Zero at infinity, except that the logarithmic one is zero at R = 1, whatever the unit of length.
static inline double profile_potential(const GLOBAL FieldProfile* c, Vec3 x) {
  const double R = sqrt(radius_squared_in(c, VEC3(x.x, x.y, height_in(c, x.z).Z)));
  if (c->kind == logarithmic_field) return c->mass * log(R);
  if (c->kind == hernquist_field) return -c->mass / (R + c->scale);
  if (c->kind == nfw_field) return R == 0 ? -c->mass / c->scale : -c->mass * log1p(R / c->scale) / R;
  if (c->kind != bulge_field || R >= 7 * c->scale) return -c->mass / R;
  const double depth = GAMMA_OF_0_1 / (GAMMA_OF_0_6 * c->scale), xi = R * R / (c->scale * c->scale);
  if (xi == 0) return -c->mass * depth;
  const double from_outside = depth * (1 - gamma_share(0.1, xi, exp(0.1 * log(xi) - xi) / GAMMA_OF_0_1));
  return -c->mass * (enclosed_mass(c, R).mass / R + from_outside);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
