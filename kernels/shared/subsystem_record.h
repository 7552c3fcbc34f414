// What the device knows of a subsystem of stars, and the tides on it. Shared by host and device.
//
// The first star of a subsystem takes the steps of its centre of mass. The other members keep their masses
// and their places in all neighbour lists, and are given the same motion. What goes on inside is the host's
// business, except that tides turn and stretch the outermost orbit. That is followed here, averaged over the
// orbit, and the neighbours feel the orbit's mean quadrupole in return. A pair is also followed along its
// orbit here, while the tide is too much to average.
#pragma once
#include "shared/kepler_drift.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// A subsystem forms only if it would be undisturbed at this many times its size, so that it lasts a while. A
/// perturbed pair is averaged again on the same terms.
#define FORMING_MARGIN 1.3

/// When another body is too close for a way of treating a subsystem.
typedef struct {
  double clearance;         ///< it must keep this many of the subsystem's sizes away
  double tracer_clearance;  ///< the same, if it has no mass
  double strongest;         ///< limit of m (size / d)^3
  double sudden;            ///< a lower one, for a body that passes within 2.4 orbits
  double field;             ///< the limit of size^3 times the strength of a field's tide
} Tolerance;

/// When the tide on an orbit may be averaged. See Tolerances for their meanings.
typedef struct {
  double clearance, slow_tide, sudden_tide, soft_tide, circular_share;
  double hard_energy;  ///< about kT
  /// The limits of a perturbed pair under the tide of distant stars, which is seldom summed and does work
  /// that is not booked: for its gamma and its energy.
  double distant_tide, distant_energy;
} AveragingLimits;

/// The values are saved.
enum PairState {
  never_perturbed,  ///< the subsystem is no pair, or one that must dissolve where it cannot be averaged
  pair_averaged,
  pair_perturbed,
};

/// What the device needs to follow a pair along its orbit.
typedef struct {
  double r[3], v[3];  ///< of the second star from the first
  double epoch;       ///< the time of r and v
  double energy;      ///< specific, as in Hierarchy
  int state;
  int steps;  ///< that it has taken while perturbed
} PairOrbit;

typedef struct __attribute__((aligned(16))) {
  /// The eccentricity vector, and the angular momentum over that of a circular orbit; and their rates. Those
  /// of a perturbed pair lag behind its orbit, and only give its mean quadrupole.
  double e[3], j[3], de[3], dj[3];
  double tide[6];     ///< of the neighbours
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
  PairOrbit pair;
  double radius;           ///< of its largest star
  double distant_tide[6];  ///< of all other stars
  double outer_tide[6];    ///< that and the field's
} SubsystemRecord;

/// The second derivatives of the potential: xx, yy, zz and yz, zx, xy.
typedef struct {
  Vec3 diagonal, others;
} Tide;

typedef struct {
  Vec3 e, j;
} Ellipse;

/// Of a bound orbit with the semi-major axis a, where `mass` is that of both bodies.
static inline Ellipse ellipse_through(Separation state, double mass, double a) {
  const Vec3 h = cross(state.r, state.v);
  const Ellipse ellipse = {
      cross(state.v, h) * quick_ratio(1, mass) - state.r * quick_rsqrt(dot(state.r, state.r)),
      h * quick_rsqrt(mass * a)};
  return ellipse;
}

/// The radius that holds all the stars of a subsystem whole, for as long as it has this size.
static inline double reach_of(double a, double radius) { return 2 * a + radius; }

/// The eccentricity that gives the same pericentre after the semi-major axis has changed.
static inline double greatest_e_at(double a, double old_a, double old_e) {
  return 1 - (1 - old_e) * quick_ratio(old_a, a);
}

/// From a mass m at r, of which `strength` is m / |r|^3.
static inline Tide tide_from(double strength, Vec3 r) {
  const double k = quick_ratio(-3 * strength, dot(r, r));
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

/// It is m / d^3 for the tide of one body.
static inline double strength_of(Tide t) {
  return quick_sqrt((dot(t.diagonal, t.diagonal) + 2 * dot(t.others, t.others)) * (1.0 / 6));
}

static inline Vec3 times(Tide t, Vec3 r) {
  return VEC3(t.diagonal.x * r.x + t.others.z * r.y + t.others.y * r.z,
              t.others.z * r.x + t.diagonal.y * r.y + t.others.x * r.z,
              t.others.y * r.x + t.others.x * r.y + t.diagonal.z * r.z);
}

/// What the tide adds to the specific energy of an orbit, on average over that orbit.
static inline double mean_tidal_potential(double a, Ellipse orbit, Tide tide) {
  const Vec3 e = orbit.e, j = orbit.j;
  return a * a / 4 * (5 * dot(e, times(tide, e)) - dot(j, times(tide, j)) + trace(tide) * dot(j, j));
}

/// (1 / |R - x r| - 1 / |R|) / x, written so that no digits cancel.
static inline double potential_slope(Vec3 r, double x, Vec3 R, double softening2) {
  const double centre = quick_sqrt(dot(R, R) + softening2),
               part = quick_sqrt(dot(R - x * r, R - x * r) + softening2);
  return quick_ratio(2 * dot(R, r) - x * dot(r, r), part * centre * (part + centre));
}

/// What a unit mass at R adds to the specific energy of two bodies at `first` and `second` times r.
static inline double tidal_potential(Vec3 r, double first, double second, Vec3 R, double softening2) {
  return potential_slope(r, first, R, softening2) - potential_slope(r, second, R, softening2);
}

/// Milankovitch's equations for the mean tidal potential, where n is the mean motion.
static inline Ellipse secular_rates(Ellipse orbit, Tide tide, double n) {
  const Vec3 Te = times(tide, orbit.e), Tj = times(tide, orbit.j) - trace(tide) * orbit.j;
  const Ellipse rates = {(cross(orbit.e, Tj) - 5.0 * cross(orbit.j, Te)) * quick_ratio(0.5, n),
                         (cross(orbit.j, Tj) - 5.0 * cross(orbit.e, Te)) * quick_ratio(0.5, n)};
  return rates;
}

/// Restores e.j = 0 and e^2 + j^2 = 1, which say that j + e and j - e are unit vectors.
static inline Ellipse normalised(Ellipse orbit) {
  const Vec3 sum = orbit.j + orbit.e, difference = orbit.j - orbit.e;
  const Vec3 p = sum * (0.5 * quick_rsqrt(dot(sum, sum))),
             q = difference * (0.5 * quick_rsqrt(dot(difference, difference)));
  const Ellipse result = {p - q, p + q};
  return result;
}

/// For an orbit with the semi-major axis a and the eccentricity e. It leaves the field's limit to the caller.
static inline Tolerance averaging_tolerance(AveragingLimits limits, double mass, double reduced_mass,
                                            double a, double e) {
  // An orbit counts as hard if it would be so with equal masses, so that a planet is treated as a star is.
  const bool hard = mass * mass > 8 * a * limits.hard_energy;
  // The errors of averaging must be small beside the eccentricity itself. The octupole, which it leaves out,
  // matters most to a planet.
  const double asymmetry = reduced_mass < 1e-3 * mass ? 0.25 : 1;
  const double slow = fmax(asymmetry * fmin(4 * e, 1.0), limits.circular_share) * limits.slow_tide;
  const Tolerance tolerance = {limits.clearance, limits.clearance,
                               mass / 2 * (hard ? slow : limits.soft_tide),
                               mass / 2 * (hard ? fmin(slow, limits.sudden_tide) : limits.soft_tide), 0};
  return tolerance;
}

/// About a pair's binding energy over kT, from 1 to 100. On the block clock it would err in proportion,
/// and hold up all other stars. So the limits of a perturbed pair's energies grow by this factor.
static inline double hardness_of(AveragingLimits limits, double mass, double reduced_mass, double size) {
  return fmin(fmax(quick_ratio(mass * reduced_mass, size * limits.hard_energy), 1.0), 100.0);
}

/// Whether a distant tide of this strength is too much for a perturbed pair of this size. The faster its
/// orbit beside that tide, the more it would lose on the block clock, so it may have up to 100 times the
/// energy.
static inline bool is_too_crowded(AveragingLimits limits, double strength, double mass, double reduced_mass,
                                  double size) {
  const double share_of_limit = quick_ratio(2 * strength * size * size * size, limits.distant_tide * mass);
  const double weight = fmin(fmax(10 * share_of_limit, 0.01), 1.0);
  return share_of_limit > 1 || weight * reduced_mass * size * size * strength >
                                   hardness_of(limits, mass, reduced_mass, size) * limits.distant_energy;
}

/// For a body at squared distance d2, with m / d^3 = `strength`, that covers a squared distance `stride2`
/// while the subsystem's orbit turns by a radian.
static inline bool disturbs(Tolerance tolerance, double size, double strength, double d2, double stride2) {
  const double clearance = (strength > 0 ? tolerance.clearance : tolerance.tracer_clearance) * size,
               radians = 15;
  const double limit = d2 > radians * radians * stride2 ? tolerance.strongest : tolerance.sudden;
  return d2 < clearance * clearance || strength * size * size * size > limit;
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
