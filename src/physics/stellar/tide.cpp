#include "physics/stellar/tide.hpp"

namespace tucana::stellar {
namespace {

bool has_radiative_envelope(const Star& star) {
  return star.type() == Type::core_helium_burning || star.type() == Type::helium_main_sequence ||
         (star.type() == Type::main_sequence && star.mass() >= 1.25);
}

/// Hut's k / T for eddies that are stirred at the frequency `forcing` (Rasio et al. 1996).
double convective_friction(const Star& star, double R, double forcing) {
  const double M_env = star.convective_mass();
  const double R_env = cbrt(star.structure().convective_share) * (R - star.structure().core_radius);
  if (M_env <= 0 || R_env <= 0) return 0;
  const double turnover = 0.4311 * cbrt(M_env * R_env * (R - R_env / 2) / (3 * star.luminosity()));
  return 2.0 / 21 * M_env / (star.mass() * turnover) / max(1.0, square(turnover * forcing / pi));
}

/// The same for the dynamical tide in a radiative envelope (Zahn 1977).
double radiative_friction(double M, double R, double Q, double a) {
  return 3.149e-5 * pow(M, 2.84) * sqrt(M / a) * R / (a * a) * pow(1 + Q, 5.0 / 6);
}

}  // namespace

Tide::Tide(const Star& star, double R, double wind, double partner_mass, const KeplerOrbit& orbit)
    : e_(orbit.e) {
  if (is_remnant(star.type()) || star.is_substellar()) return;
  I_ = star.moment_of_inertia(R);
  Omega_ = star.angular_speed(R);
  braking_ = braking(star, R, wind);

  const double M = star.mass(), Q = partner_mass / M, n = orbit.mean_motion(M + partner_mass);
  const double K = has_radiative_envelope(star) ? radiative_friction(M, R, Q, orbit.a)
                                                : convective_friction(star, R, abs(n - Omega_));
  const double e2 = e_ * e_, s = 1 - e2, s15 = s * sqrt(s), x2 = square(R / orbit.a);
  const double f2 = 1 + e2 * (15.0 / 2 + e2 * (45.0 / 8 + e2 * 5 / 16));
  const double f3 = 1 + e2 * (15.0 / 4 + e2 * (15.0 / 8 + e2 * 5 / 64));
  const double f4 = 1 + e2 * (3.0 / 2 + e2 / 8);
  const double f5 = 1 + e2 * (3 + e2 * 3 / 8);
  Omega_eq_ = n * f2 / (s15 * f5);
  locking_ = 3 * K * Q * Q * (M * R * R / I_) * cube(x2) * f5 / cube(s15);
  damping_of_e_ = 27 * K * Q * (1 + Q) * square(x2 * x2) * f3 / (cube(s15) * s * s);
  Omega_pumping_ = 18.0 / 11 * n * f3 / (s15 * f4);
}

double Tide::growth_of_e(double Omega) const {
  const double growth = damping_of_e_ * (Omega / Omega_pumping_ - 1);
  // The eccentricity of a circle is rounding, which must not grow.
  return e_ < 1e-6 ? min(0.0, growth) : growth;
}

double Tide::longest_step(double J) const {
  if (locking_ == 0) return never;
  const double brake = braking_.at(Omega_eq_), Omega_steady = Omega_eq_ * locking_ / (locking_ + brake);
  double dt = 0.01 * J / (I_ * brake * Omega_steady);
  const double to_lock = I_ * abs(Omega_eq_ - Omega_);
  if (to_lock > 0.005 * J) dt = min(dt, 0.005 * J / (to_lock * locking_));
  for (const double growth : {growth_of_e(Omega_), growth_of_e(Omega_steady)}) {
    if (growth > 0) dt = min(dt, 0.1 / growth);
    if (e_ > 0.01) dt = min(dt, 0.01 * (1 - e_ * e_) / (abs(growth) * e_));
  }
  return dt;
}

// The spin may settle in far less than a step, so it relaxes exponentially to where tide and braking balance.
Tide::Effect Tide::over(double dt) const {
  const double brake = is_locked() ? braking_.at(Omega_eq_) : braking_.mean_over(dt, Omega_);
  const double rate = locking_ + brake;
  if (rate * dt == 0) return {.spin = I_ * Omega_};
  const double steady = Omega_eq_ * locking_ / rate, settled = -std::expm1(-rate * dt);
  const double last = std::lerp(Omega_, steady, settled);
  const double mean = std::lerp(steady, Omega_, settled / (rate * dt));
  return {.spin = I_ * last,
          .from_orbit = I_ * (last - Omega_ + brake * mean * dt),
          .factor_of_e = exp(growth_of_e(mean) * dt)};
}

}  // namespace tucana::stellar
