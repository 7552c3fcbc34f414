#include "core/moments.hpp"

#include <algorithm>

namespace tucana {

Moments moments(const StarTable& stars) {
  Moments sum;
  Vec3 mass_moment;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const double m = stars.mass[i];
    const Vec3 x = stars.position[i];
    const Vec3 v = stars.velocity[i];
    sum.mass += m;
    mass_moment += m * x;
    sum.momentum += m * v;
    sum.angular_momentum += m * cross(x, v);
    sum.kinetic += m * dot(v, v) / 2;
  }
  if (sum.mass == 0) return sum;
  sum.centre_of_mass = mass_moment / sum.mass;
  sum.mean_velocity = sum.momentum / sum.mass;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 v = stars.velocity[i] - sum.mean_velocity;
    sum.internal_kinetic += stars.mass[i] * dot(v, v) / 2;
  }
  return sum;
}

std::size_t count_sources(const StarTable& stars) {
  return std::ranges::count_if(stars.mass, [](double mass) { return mass > 0; });
}

double pairs_among(const StarTable& stars, std::size_t targets) {
  return static_cast<double>(count_sources(stars)) * static_cast<double>(targets);
}

double potential_energy(const StarTable& stars, std::span<const double> potential) {
  double sum = 0;
  for (std::size_t i = 0; i < stars.size(); ++i) sum += stars.mass[i] * potential[i];
  return sum / 2;
}

}  // namespace tucana
