// What the device knows of a subsystem of stars, and the tides on it. Shared by host and device.
//
// The first star of a subsystem takes the steps of its centre of mass. The other members keep their masses
// and their places in all neighbour lists, and are given the same motion. What goes on inside is the host's
// business, except that tides turn and stretch the outermost orbit. That is followed here, averaged over the
// orbit, and the neighbours feel the orbit's mean quadrupole in return.
#pragma once
#include "shared/vec3.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// When another body is too close for the subsystem to be one.
typedef struct {
  double clearance;  ///< it must keep this many of the subsystem's sizes away
  double strongest;  ///< limit of m (size / d)^3
  double sudden;     ///< a lower one, for a body that passes within two orbits
  double field;      ///< the limit of size^3 times the strength of a field's tide
} Tolerance;

typedef struct __attribute__((aligned(16))) {
  /// The eccentricity vector, and the angular momentum over that of a circular orbit; and their rates.
  double e[3], j[3], de[3], dj[3];
  double tide[6];
  double impulse[6];  ///< the integral of the tide over time, if the subsystem is nested
  double time;
  double a;  ///< the semi-major axis, or the radius of a subsystem that is not one orbit
  double mass, reduced_mass;
  double mean_motion;  ///< 0 if the subsystem is not one orbit
  double greatest_e;   ///< beyond it, the host must look at the subsystem again
  double wake;  ///< the host wants to see the subsystem at this time after the longest step's beginning
  Tolerance tolerance;
  int first_star;
  int nested;  ///< whether there are orbits within the outermost one
} SubsystemRecord;

/// The second derivatives of the potential: xx, yy, zz and yz, zx, xy.
typedef struct {
  Vec3 diagonal, others;
} Tide;

typedef struct {
  Vec3 e, j;
} Ellipse;

/// From a mass m at r, of which `strength` is m / |r|^3.
static inline Tide tide_from(double strength, Vec3 r) {
  const double k = -3 * strength / dot(r, r);
  const Tide tide = {VEC3(strength + k * r.x * r.x, strength + k * r.y * r.y, strength + k * r.z * r.z),
                     k * VEC3(r.y * r.z, r.z * r.x, r.x * r.y)};
  return tide;
}

/// Returns `sum` plus `weight` times `tide`.
static inline Tide add_tide(Tide sum, double weight, Tide tide) {
  const Tide result = {sum.diagonal + weight * tide.diagonal, sum.others + weight * tide.others};
  return result;
}

/// It is 4 pi times the density of the matter that causes the tide, and so 0 for that of stars.
static inline double trace(Tide t) { return t.diagonal.x + t.diagonal.y + t.diagonal.z; }

static inline Vec3 times(Tide t, Vec3 r) {
  return VEC3(t.diagonal.x * r.x + t.others.z * r.y + t.others.y * r.z,
              t.others.z * r.x + t.diagonal.y * r.y + t.others.x * r.z,
              t.others.y * r.x + t.others.x * r.y + t.diagonal.z * r.z);
}

/// Milankovitch's equations for the mean tidal potential (a^2 / 4)(5 e.Te - j.Tj + j^2 tr T), where n is the
/// mean motion.
static inline Ellipse secular_rates(Ellipse orbit, Tide tide, double n) {
  const Vec3 Te = times(tide, orbit.e), Tj = times(tide, orbit.j) - trace(tide) * orbit.j;
  const Ellipse rates = {(cross(orbit.e, Tj) - 5.0 * cross(orbit.j, Te)) * (0.5 / n),
                         (cross(orbit.j, Tj) - 5.0 * cross(orbit.e, Te)) * (0.5 / n)};
  return rates;
}

/// Restores e.j = 0 and e^2 + j^2 = 1, which say that j + e and j - e are unit vectors.
static inline Ellipse normalised(Ellipse orbit) {
  const Vec3 sum = orbit.j + orbit.e, difference = orbit.j - orbit.e;
  const Vec3 p = sum * (0.5 / sqrt(dot(sum, sum))),
             q = difference * (0.5 / sqrt(dot(difference, difference)));
  const Ellipse result = {p - q, p + q};
  return result;
}

/// For a body at squared distance d2, with m / d^3 = `strength`, that covers a squared distance `stride2`
/// while the subsystem's orbit turns by a radian.
static inline bool disturbs(Tolerance tolerance, double size, double strength, double d2, double stride2) {
  const double clearance = tolerance.clearance * size, radians = 12;
  const double limit = d2 > radians * radians * stride2 ? tolerance.strongest : tolerance.sudden;
  return d2 < clearance * clearance || strength * size * size * size > limit;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
