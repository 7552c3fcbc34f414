#include "physics/stellar/wind.hpp"

namespace tucana::stellar {
namespace {

/// Vink, de Koter & Lamers (2001), on either side of the jump at 25,000 K. z is the metallicity over the
/// Sun's.
double hot_wind(double M, double L, double T, double z) {
  const double log_L = log10(L / 1e5), log_M = log10(M / 30), metals = 0.85 * log10(z);
  if (T > 25'000) {
    const double x = log10(T / 40'000);
    return pow(10, -6.697 + 2.194 * log_L - 1.313 * log_M - 1.226 * log10(1.3) + metals + 0.933 * x -
                       10.92 * square(x));
  }
  return pow(10,
             -6.688 + 2.21 * log_L - 1.339 * log_M - 1.601 * log10(0.65) + metals + 1.07 * log10(T / 20'000));
}

/// Nieuwenhuijzen & de Jager (1990).
double luminous_wind(double M, double L, double R, double z) {
  if (L <= 4000) return 0;
  return 9.6e-15 * min(1.0, (L - 4000) / 500) * pow(R, 0.81) * pow(L, 1.24) * pow(M, 0.16) * sqrt(z);
}

/// Reimers' law, with an efficiency of 0.5.
double giant_wind(double M, double L, double R) { return 2e-13 * R * L / M; }

/// Vassiliadis & Wood (1993): the wind grows with the period of pulsation, up to the superwind.
double pulsation_wind(double M, double L, double R) {
  const double days = min(2000.0, pow(10, -2.07) * pow(M, -0.9) * pow(R, 1.94));
  return min(1.36e-9 * L, pow(10, -11.4 + 0.0125 * (days - 100 * max(M - 2.5, 0.0))));
}

}  // namespace

double wind_rate(const Star& star) {
  const Type type = star.type();
  if (is_remnant(type) || star.is_substellar()) return 0;
  const double M = star.mass(), L = star.luminosity(), R = star.radius();
  const double z = star.fits().Z / solar_metallicity, T = star.structure().surface.temperature();
  if (is_helium_star(type)) return 1e-13 * L * sqrt(L) * pow(z, 0.86);
  if (L > 6e5 && R * sqrt(L) > 1e5) return 1.5e-4;  // a luminous blue variable
  if (T >= 12'500) return hot_wind(M, L, T, z);
  return max({luminous_wind(M, L, R, z), is_giant(type) ? giant_wind(M, L, R) : 0,
              type >= Type::early_agb ? pulsation_wind(M, L, R) : 0});
}

// Equations 110 and 111 of Hurley, Pols & Tout (2000).
Braking braking(const Star& star, double R, double wind) {
  if (is_remnant(star.type()) || star.is_substellar()) return {};
  const double I = star.moment_of_inertia(R);
  const double field = star.mass() > 0.35 ? 5.83e-16 * star.convective_mass() / star.mass() : 0;
  return {.by_wind = 2.0 / 3 * wind * square(R) / I, .magnetic = field * cube(R) / I};
}

double step_for_loss(const Star& star, double rate) {
  if (rate <= 0) return never;
  const double little = 0.002 * star.mass();
  return (is_giant(star.type()) ? min(little, star.mass() - star.core_mass()) : little) / rate;
}

}  // namespace tucana::stellar
