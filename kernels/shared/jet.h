// Arithmetic that carries time derivatives along. Shared by host and device.
//
// A jet is a quantity with its first and second derivatives by time. A formula for an acceleration that is
// written in jets therefore gives the jerk and the snap as well. A jet is stored as a Vec3, so that sums and
// multiples of jets are written with the usual operators in both languages.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
using std::atan2, std::cos, std::exp, std::fabs, std::fmax, std::fmin, std::log, std::log1p, std::sin,
    std::sqrt;
#endif

typedef Vec3 Jet;
#define JET(value, first, second) VEC3(value, first, second)

static inline Jet constant_jet(double value) { return JET(value, 0, 0); }
static inline double value_of(Jet u) { return u.x; }
static inline double rate_of(Jet u) { return u.y; }
static inline double second_rate_of(Jet u) { return u.z; }

static inline Jet add_to(Jet u, double constant_term) { return u + constant_jet(constant_term); }

static inline Jet mul(Jet u, Jet w) {
  return JET(u.x * w.x, u.y * w.x + u.x * w.y, u.z * w.x + 2 * u.y * w.y + u.x * w.z);
}

/// The chain rule: the jet of a function of u whose value and derivatives at u are f, f1 and f2.
static inline Jet function_of(Jet u, double f, double f1, double f2) {
  return JET(f, f1 * u.y, f2 * u.y * u.y + f1 * u.z);
}

static inline Jet inverse_of(Jet u) {
  const double f = 1 / u.x;
  return function_of(u, f, -f * f, 2 * f * f * f);
}

static inline Jet inverse_root_of(Jet u) {
  const double f = 1 / sqrt(u.x), f3 = f * f * f;
  return function_of(u, f, -0.5 * f3, 0.75 * f3 * f * f);
}

static inline Jet exp_of(Jet u) {
  const double f = exp(u.x);
  return function_of(u, f, f, f);
}

static inline Jet log_of(Jet u) {
  const double f1 = 1 / u.x;
  return function_of(u, log(u.x), f1, -f1 * f1);
}

typedef struct {
  Jet cosine, sine;
} JetPhase;

static inline JetPhase phase_of(Jet angle) {
  const double c = cos(angle.x), s = sin(angle.x);
  const JetPhase phase = {function_of(angle, c, -s, -c), function_of(angle, s, c, -s)};
  return phase;
}

/// A vector whose three coordinates are jets.
typedef struct {
  Jet x, y, z;
} JetVector;

static inline JetVector jet_vector(Vec3 value, Vec3 first, Vec3 second) {
  const JetVector u = {JET(value.x, first.x, second.x), JET(value.y, first.y, second.y),
                       JET(value.z, first.z, second.z)};
  return u;
}

static inline Vec3 values_of(JetVector u) { return VEC3(u.x.x, u.y.x, u.z.x); }
static inline Vec3 first_rates_of(JetVector u) { return VEC3(u.x.y, u.y.y, u.z.y); }
static inline Vec3 second_rates_of(JetVector u) { return VEC3(u.x.z, u.y.z, u.z.z); }

static inline JetVector scaled_by(Jet factor, JetVector u) {
  const JetVector product = {mul(factor, u.x), mul(factor, u.y), mul(factor, u.z)};
  return product;
}

static inline Jet dot_of(JetVector u, JetVector w) { return mul(u.x, w.x) + mul(u.y, w.y) + mul(u.z, w.z); }

/// The vector turned about the z axis, from x towards y.
static inline JetVector turned(JetVector u, Jet cosine, Jet sine) {
  const JetVector result = {mul(cosine, u.x) - mul(sine, u.y), mul(sine, u.x) + mul(cosine, u.y), u.z};
  return result;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
