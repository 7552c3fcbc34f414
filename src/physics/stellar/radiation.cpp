#include "physics/stellar/radiation.hpp"

namespace tucana::stellar {
namespace {

/// The shares by which a and e fall in a year.
struct Decay {
  double of_a, of_e;
};

Decay decay(double a, double e, double m1, double m2) {
  constexpr double strength = 64.0 / 5 * cube(G) / (cube(light_speed) * square(light_speed));
  const double e2 = e * e, s = 1 - e2;
  const double K = strength * m1 * m2 * (m1 + m2) / (square(a * a) * s * s * sqrt(s));
  return {K * (1 + 73.0 / 24 * e2 + 37.0 / 96 * e2 * e2) / s, 19.0 / 12 * K * (1 + 121.0 / 304 * e2)};
}

/// Along an inspiral, a (1 - e^2) is proportional to this.
double latus_rectum_shape(double e) { return pow(e, 12.0 / 19) * pow(1 + 121.0 / 304 * e * e, 870.0 / 2299); }

}  // namespace

double decay_time(const KeplerOrbit& orbit, double m1, double m2) {
  return 1 / decay(orbit.a, orbit.e, m1, m2).of_a;
}

// The midpoint rule.
void radiate(KeplerOrbit& orbit, double m1, double m2, double dt) {
  const Decay first = decay(orbit.a, orbit.e, m1, m2);
  const Decay middle =
      decay(orbit.a * exp(-first.of_a * dt / 2), orbit.e * exp(-first.of_e * dt / 2), m1, m2);
  orbit.a *= exp(-middle.of_a * dt);
  orbit.e *= exp(-middle.of_e * dt);
}

double time_to_merge(const KeplerOrbit& orbit, double m1, double m2) {
  const double e = orbit.e, if_circular = 1 / (4 * decay(orbit.a, 0, m1, m2).of_a);
  return if_circular * pow(1 - e * e, 3.5) * (1 + 0.27 * pow(e, 10) + 0.33 * pow(e, 20) + 0.2 * pow(e, 1000));
}

double eccentricity_at_10_hertz(const KeplerOrbit& orbit, double M) {
  if (orbit.e == 0) return 0;
  const double scale = orbit.a * (1 - square(orbit.e)) / latus_rectum_shape(orbit.e);
  const auto period_of_waves = [&](double e) {
    return pi * sqrt(cube(scale * latus_rectum_shape(e)) / (G * M)) / pow(1 + e, 1.1954);
  };
  return solve_rising(period_of_waves, 0.1 / si::year, 1e-30, 1);
}

}  // namespace tucana::stellar
