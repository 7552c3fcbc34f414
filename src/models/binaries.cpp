#include "models/binaries.hpp"

#include "core/kepler.hpp"

namespace tucana {
namespace {

double eccentricity(Eccentricities distribution, double quantile) {
  if (distribution == Eccentricities::circular) return 0;
  return distribution == Eccentricities::thermal ? std::sqrt(quantile) : quantile;
}

}  // namespace

RelativeOrbit draw_binary_orbit(double mu, Range axes, Eccentricities eccentricities, Random& random) {
  const double a = axes.low * std::pow(axes.high / axes.low, random.uniform());
  const double e = eccentricity(eccentricities, random.uniform());
  const double E = eccentric_anomaly(std::remainder(random.angle(), 2 * std::numbers::pi), e);
  const Vec3 major = random.direction();
  const Vec3 sideways = cross(major, random.direction());
  const Vec3 minor = std::sqrt(1 - e * e) / norm(sideways) * sideways;
  const double rate = std::sqrt(mu / a) / (1 - e * std::cos(E));  // a dE/dt
  return {a * ((std::cos(E) - e) * major + std::sin(E) * minor),
          rate * (std::cos(E) * minor - std::sin(E) * major)};
}

}  // namespace tucana
