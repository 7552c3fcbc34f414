#include "gravity/potential.hpp"

namespace tucana {

std::vector<double> potentials_on_host(const Particles& stars, double softening) {
  const double G = stars.units.gravitational_constant();
  std::vector<double> potential(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    for (std::size_t k = 0; k < i; ++k) {
      const Vec3 r = stars.position[k] - stars.position[i];
      const double per_mass = G / std::sqrt(dot(r, r) + softening * softening);
      if (stars.mass[k] > 0) potential[i] -= stars.mass[k] * per_mass;
      if (stars.mass[i] > 0) potential[k] -= stars.mass[i] * per_mass;
    }
  }
  return potential;
}

}  // namespace tucana
