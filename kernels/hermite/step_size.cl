// How long a step should be. Steps are powers of 2, so each criterion gives an exponent and needs no root.
#pragma once
#include "hermite/hermite.cl"

/// The exponent of the greatest power of 2 that is at most x^(1/n). It is huge if x is infinite or NaN, so
/// a criterion may divide by 0, with quick_ratio() too.
INLINE int root_exponent(double x, const uint n) {
  const uint biased = (uint)(as_ulong(x) >> 52) & 0x7ff;
  return (int)((biased + 1200 - 1023) / n) - (int)(1200 / n);
}

INLINE double power_of_two(int exponent) { return as_double((long)(exponent + 1023) << 52); }

/// The square of the rounding in an acceleration a at x, whose snap is s. Where the forces on a star cancel,
/// it is still that of the cluster's usual pull.
INLINE double noise2(const Parameters* p, double3 x, double3 a, double3 s) {
  const double a2 = square(a), x2 = square(x), usual = quick_ratio(0.3, 1 + x2);
  // A star that pulls so hard is this close. If it is a field that pulls, the snap tells.
  double inverse_distance2 = quick_sqrt(a2) * p->inverse_mean_mass;
  if (FIELD) inverse_distance2 = fmin(inverse_distance2, quick_ratio(1e4 * square(s), a2 * a2));
  return p->rounding.sum2 * (a2 + usual * usual) + p->rounding.position2 * x2 * inverse_distance2 * a2 +
         (GUIDED ? p->field_noise2 : 0);
}

/// The squared change of velocity that a force brings about in its own time scale: the speed of the orbit
/// that the star is on, in an encounter or about a centre.
INLINE double orbital_speed2(double3 a, double3 j, double3 s) {
  const double a2 = square(a);
  return quick_ratio(a2 * a2, quick_sqrt(a2 * square(s)) + square(j) + DBL_MIN);
}

/// Aarseth's criterion, h^2 = eta^2 (|a||s| + |j|^2) / (|j||c| + |s|^2). The error goes as h^4, which is
/// divided by `error_weight`.
INLINE int aarseth_step(double eta, double error_weight, Force f, Derivatives d) {
  const double j2 = square(f.j), s2 = square(d.s);
  const double h2 =
      quick_ratio(eta * eta * (quick_sqrt(square(f.a) * s2) + j2), quick_sqrt(j2 * square(d.c)) + s2);
  return root_exponent(quick_ratio(h2 * h2, error_weight), 4);
}

/// A fit magnifies noise by 12 / h^3, which would drive h to zero. At this step the cubic term stands well
/// clear of the noise, and a shorter one would gain nothing.
INLINE int clear_of_noise(double noise2, Derivatives d) {
  return root_exponent(quick_ratio(1e5 * noise2, square(d.c)), 6);
}

/// h^6 = eta^6 (|a||s| + |j|^2) / (|c||q| + |p|^2), divided by `error_weight`.
INLINE int sixth_order_step(double eta, double error_weight, Force f, Derivatives d) {
  const double eta2 = eta * eta;
  const double low = quick_sqrt(square(f.a) * square(f.s)) + square(f.j);
  const double high = quick_sqrt(square(d.c) * square(d.q)) + square(d.p);
  return root_exponent(quick_ratio(eta2 * eta2 * eta2 * low, high * error_weight), 6);
}

/// Errors on a smooth orbit all have one sign, those of a tight, heavy pair are a large share of the energy,
/// and those of an orbit about a dominant body add up over very many periods.
INLINE double error_weight_of(const Parameters* p, double mass, double speed2) {
  return 1 + (ORDER == 6 ? 300 : 15) * (speed2 < 4 ? speed2 : 4) +
         speed2 * (mass * p->inverse_energy_scale + p->keplerian_weight);
}

/// A force has small jumps, as where a quadrupole begins to be felt. To a fit they look sharper the shorter
/// the step is, so that a series of them could collapse it. Hence no step is cut far below the time in which
/// the force truly changes.
INLINE int clear_of_jumps(double eta, double error_weight, Motion m, double encounter_rate) {
  const double share = eta * (ORDER == 6 ? 1.0 / 256 : 1.0 / 1024), a2 = square(m.a), j2 = square(m.j);
  const double time4 = quick_ratio(a2 * a2, j2 * j2 + (ORDER == 6 ? encounter_rate * a2 * a2 : 0) + DBL_MIN);
  return root_exponent(share * share * share * share * time4, 4) - root_exponent(error_weight, ORDER);
}

/// The next step of a star in motion `m`. `rough` is the part of its force that changes fast, `d` the fit to
/// its last step, and `encounter_rate` is as in pair.cl.
INLINE int wanted_step(const Parameters* p, Motion m, Force rough, Derivatives d, double encounter_rate) {
  const double3 snap = ORDER == 6 ? m.s : d.s;
  const double error_weight = error_weight_of(p, m.mass, orbital_speed2(m.a, m.j, snap));
  const Force changing = {m.a, rough.j, rough.s};

  const double noise = noise2(p, m.x, m.a, snap);
  const int shortest = clear_of_jumps(p->eta, error_weight, m, encounter_rate);
  if (ORDER == 4)
    return max(max(aarseth_step(p->eta, error_weight, changing, d), shortest), clear_of_noise(noise, d));
  // As clear_of_noise(), for the quintic.
  const int smooth = max(max(sixth_order_step(p->eta, error_weight, changing, d), shortest),
                         root_exponent(quick_ratio(2e9 * noise, square(d.q)), 10));
  // The derivatives of a force give little warning of a light body that comes fast.
  return min(smooth, root_exponent(quick_ratio(p->eta * p->eta * p->eta * p->eta, encounter_rate), 4));
}

/// The far steps' eta for a star with this neighbour radius. A core or a clump that is much denser than the
/// system lives through many more of its own crossing times, and the errors of all add up.
INLINE double far_eta_at(const Parameters* p, float radius) {
  return p->far_eta * clamp(sqrt(sqrt(radius * (float)p->inverse_dense_radius)), 0.4f, 1.0f);
}

/// The time in which stars of this squared speed cross a set part of a neighbour sphere.
INLINE double crossing_step(double far_eta, double radius, double speed2) {
  return 2.5 * far_eta * radius * rsqrt(speed2);
}

/// The next far step as the far force's own derivatives have it. A heavy star holds more of the energy.
INLINE int smooth_far_step(const Parameters* p, double far_eta, double mass, Force far, Derivatives d) {
  const double noise = p->far_noise2 * square(far.a) + (GUIDED ? p->field_noise2 : 0);
  const double excess_mass = max(mass - 0.9 / p->inverse_mean_mass, 0.0);
  const double error_weight =
      1 + 10 * orbital_speed2(far.a, far.j, d.s) + 2 * excess_mass * p->inverse_energy_scale;
  return max(aarseth_step(far_eta, error_weight, far, d), clear_of_noise(noise, d));
}

/// A first step, from a and j alone; later steps double quickly if it is too short. A cold start has no j,
/// and a star between two others no a, so each also bounds the time scale of the pair that could cause it.
INLINE int first_step(const Parameters* p, Motion m) {
  const double a = sqrt(square(m.a)), j = sqrt(square(m.j)), v = 2 * p->greatest_speed;
  const int change = max(root_exponent(a / j, 1), root_exponent(p->least_mass / (j * v * v), 3));
  const int free_fall = root_exponent(p->least_mass / (a * a * a), 4);
  return min(min(change - 2, free_fall), -2) + root_exponent(p->eta * (ORDER == 6 ? 0.125 : 0.25), 1);
}
