#include "integrate/frame.hpp"

#include <algorithm>
#include <cmath>

#include "core/median.hpp"
#include "core/moments.hpp"

namespace tucana {
namespace {

/// Within a factor of root 2; 1 if `x` is no scale at all.
double nearest_power_of_two(double x) {
  return x > 0 && std::isfinite(x) ? std::ldexp(1.0, std::ilogb(x * std::sqrt(2.0))) : 1;
}

}  // namespace

Frame::Frame(const Particles& stars, double softening) : start_(stars.time) {
  const Moments whole = moments(stars);
  const double G = stars.units.gravitational_constant();
  const Vec3 centre = median(stars.position);
  const double size = std::max(median_distance(stars.position, centre), softening);
  const double spread = median_distance(stars.velocity, whole.mean_velocity);

  if (norm(centre) > 4 * size) origin_ = centre;
  if (norm(whole.mean_velocity) > spread / 4) drift_ = whole.mean_velocity;
  length_ = nearest_power_of_two(size);
  const double free_fall = length_ * std::sqrt(length_ / (G * whole.mass));
  time_ = nearest_power_of_two(std::min(free_fall, 2 * length_ / spread));
  mass_inward_ = G / (length_ * speed() * speed());
}

Particles Frame::inward(const Particles& stars) const {
  Particles inner{.id = stars.id};
  for (std::size_t i = 0; i < stars.size(); ++i) {
    inner.mass.push_back(mass_inward_ * stars.mass[i]);
    inner.position.push_back((stars.position[i] - origin_) / length_);
    inner.velocity.push_back((stars.velocity[i] - drift_) / speed());
  }
  return inner;
}

}  // namespace tucana
