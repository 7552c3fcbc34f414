#include "models/binaries.hpp"

namespace tucana {
namespace {

/// Solves Kepler's equation by Newton's method, which converges from pi for every eccentricity.
double eccentric_anomaly(double mean_anomaly, double e) {
  double E = std::numbers::pi;
  for (int iteration = 0; iteration < 100; ++iteration) {
    const double change = (E - e * std::sin(E) - mean_anomaly) / (1 - e * std::cos(E));
    E -= change;
    if (std::abs(change) < 1e-12) break;
  }
  return E;
}

double eccentricity(Eccentricities distribution, double quantile) {
  if (distribution == Eccentricities::circular) return 0;
  return distribution == Eccentricities::thermal ? std::sqrt(quantile) : quantile;
}

}  // namespace

RelativeOrbit draw_binary_orbit(double mu, Range axes, Eccentricities eccentricities, Random& random) {
  const double a = axes.low * std::pow(axes.high / axes.low, random.uniform());
  const double e = eccentricity(eccentricities, random.uniform());
  const double E = eccentric_anomaly(random.angle(), e);
  const Vec3 major = random.direction();
  const Vec3 sideways = cross(major, random.direction());
  const Vec3 minor = std::sqrt(1 - e * e) / norm(sideways) * sideways;
  const double rate = std::sqrt(mu / a) / (1 - e * std::cos(E));  // a dE/dt
  return {a * ((std::cos(E) - e) * major + std::sin(E) * minor),
          rate * (std::cos(E) * minor - std::sin(E) * major)};
}

}  // namespace tucana
