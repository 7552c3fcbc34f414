#pragma once

#include "gravity/potential.hpp"
#include "models/model.hpp"

namespace tucana::test {

inline StarTable make_cluster(const ModelSettings& settings) {
  return make_model(settings,
                    [](const StarTable& stars, std::size_t) { return potentials_on_host(stars, 0); });
}

/// Appends two stars at the pericentre of an orbit in the xy plane, for G = 1.
inline void add_binary(StarTable& stars, double m1, double m2, double a, double e, Vec3 x = {}, Vec3 v = {}) {
  const double mass = m1 + m2;
  const Vec3 r{a * (1 - e), 0, 0};
  const Vec3 w{0, std::sqrt(mass / a * (1 + e) / (1 - e)), 0};
  stars.add(m1, x - m2 / mass * r, v - m2 / mass * w);
  stars.add(m2, x + m1 / mass * r, v + m1 / mass * w);
}

}  // namespace tucana::test
