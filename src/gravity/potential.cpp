#include "gravity/potential.hpp"

#include "gravity/direct_sum.hpp"

namespace tucana {

Potentials::Potentials(Device& device) : sum_(std::make_unique<DirectSum>(device, PairSum{.order = 0})) {}

Potentials::~Potentials() = default;

std::vector<double> Potentials::operator()(const Particles& stars, double softening, std::size_t targets) {
  const double G = stars.units.gravitational_constant();
  std::vector<shared::Body> bodies(stars.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i];
    bodies[i] = {.mass = G * stars.mass[i], .x = {x.x, x.y, x.z}};
  }
  sum_->load(bodies);
  sum_->enqueue(targets, softening);
  std::vector<double> potential;
  for (const Gravity& gravity : sum_->results()) potential.push_back(gravity.potential);
  return potential;
}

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
