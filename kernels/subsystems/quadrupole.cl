// The pull of an orbit's mean quadrupole, with its time derivatives.
#pragma once
#include "hermite/hermite.cl"

/// A number or a vector, with its first two time derivatives.
typedef double3 Jet;
typedef Force VectorJet;

INLINE Jet product(Jet f, Jet g) {
  return (Jet)(f.x * g.x, f.y * g.x + f.x * g.y, f.z * g.x + 2 * f.y * g.y + f.x * g.z);
}

INLINE VectorJet scaled(Jet f, VectorJet u) {
  return (VectorJet){f.x * u.a, f.y * u.a + f.x * u.j, f.z * u.a + 2 * f.y * u.j + f.x * u.s};
}

INLINE Jet jet_dot(VectorJet u, VectorJet w) {
  return (Jet)(dot(u.a, w.a), dot(u.j, w.a) + dot(u.a, w.j),
               dot(u.s, w.a) + 2 * dot(u.j, w.j) + dot(u.a, w.s));
}

/// f^p over its own present value, of which the caller has the cheapest form.
INLINE Jet relative_power(Jet f, double inverse_f, double p) {
  const double rate = f.y * inverse_f;
  return (Jet)(1, p * rate, p * (f.z * inverse_f + (p - 1) * rate * rate));
}

/// Minus the gradient of the mean potential (strength / 4)(tr Q / r^3 - 3 r.Qr / r^5), with Q = 5 ee - jj.
/// `r` points to the orbit, or from it to the body that pulls it back.
INLINE Force quadrupole_force(double strength, VectorJet e, VectorJet j, VectorJet r, double inverse_r) {
  const double inverse_r2 = inverse_r * inverse_r;
  const Jet r2 = jet_dot(r, r), er = jet_dot(e, r), jr = jet_dot(j, r);
  const Jet rQr = 5 * product(er, er) - product(jr, jr), trace = 5 * jet_dot(e, e) - jet_dot(j, j);
  const Jet radial = 15 * inverse_r2 * product(rQr, relative_power(r2, inverse_r2, -1)) - 3 * trace;
  const VectorJet sum = add_forces(scaled(radial, r), add_forces(scaled(-30 * er, e), scaled(6 * jr, j)));
  return scaled(strength / 4 * inverse_r2 * inverse_r2 * inverse_r * relative_power(r2, inverse_r2, -2.5),
                sum);
}
