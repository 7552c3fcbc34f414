// Stars for the GRAPE tests, and their forces by the textbook formulas.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cfloat>
#include <random>
#include <vector>

#include "core/vec3.hpp"

namespace tucana::test {

struct Star {
  int id = 0;
  double mass = 0, time = 0;
  std::array<Vec3, 6> motion;  ///< the position and its derivatives

  Star at(double when) const {
    Star moved{id, mass, when};
    for (std::size_t k = 0; k < motion.size(); ++k) {
      double factor = 1;
      for (std::size_t n = 0; k + n < motion.size(); ++n) {
        moved.motion[k] += factor * motion[k + n];
        factor *= (when - time) / static_cast<double>(n + 1);
      }
    }
    return moved;
  }
};

using Stars = std::vector<Star>;

/// With IDs 1, 2, ..., and times up to 1/8.
inline Stars random_stars(int count, int derivatives, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> any(-1, 1);
  Stars stars;
  for (int i = 0; i < count; ++i) {
    Star& star = stars.emplace_back(Star{i + 1, (1.5 + any(random)) / count, (1 + any(random)) / 16});
    for (int k = 0; k <= derivatives; ++k) star.motion[k] = {any(random), any(random), any(random)};
  }
  return stars;
}

inline Stars at(Stars stars, double time) {
  for (Star& star : stars) star = star.at(time);
  return stars;
}

struct Pull {
  std::array<Vec3, 3> force;     ///< acceleration, jerk, snap
  std::array<double, 3> size{};  ///< of the terms of each, which sets the scale of its rounding
  double potential = 0;
  int nearest = -1;
  double nearest_distance2 = DBL_MAX;
};

inline Pull pull_on(const Star& target, const Stars& sources, double softening2) {
  Pull pull;
  for (const Star& source : sources) {
    if (source.id == target.id) continue;
    const Vec3 r = source.motion[0] - target.motion[0], v = source.motion[1] - target.motion[1],
               a = source.motion[2] - target.motion[2];
    const double s = dot(r, r) + softening2, weight = source.mass / (s * std::sqrt(s));
    const double alpha = dot(r, v) / s, beta = (dot(v, v) + dot(r, a)) / s + alpha * alpha;
    const Vec3 acceleration = weight * r, jerk = weight * v - 3 * alpha * acceleration;
    const std::array terms{acceleration, jerk, weight * a - 6 * alpha * jerk - 3 * beta * acceleration};
    for (int k = 0; k < 3; ++k) {
      pull.force[k] += terms[k];
      pull.size[k] += norm(terms[k]);
    }
    pull.potential -= weight * s;
    if (dot(r, r) < pull.nearest_distance2) {
      pull.nearest_distance2 = dot(r, r);
      pull.nearest = source.id;
    }
  }
  return pull;
}

/// Vectors as the C calls take them.
struct Triples : std::vector<Vec3> {
  explicit Triples(std::size_t count) : std::vector<Vec3>(count, Vec3{7, 7, 7}) {}
  Triples(const Stars& stars, int derivative) {
    for (const Star& star : stars) push_back(star.motion[derivative]);
  }
  using Triple = double[3];
  Triple* c() { return reinterpret_cast<Triple*>(data()); }
};

/// The arrays of one force call. The outputs start as junk.
struct Call {
  explicit Call(const Stars& stars)
      : targets(stars),
        count(static_cast<int>(stars.size())),
        x(stars, 0),
        v(stars, 1),
        a(stars, 2),
        force{Triples(count), Triples(count), Triples(count)},
        potential(count, 7),
        nearest(count, 7) {
    for (const Star& star : stars) ids.push_back(star.id);
  }

  /// Compares the first `vectors` of the force, and the potential times `sign`.
  testing::AssertionResult agrees(int i, const Pull& pull, int vectors, double sign, double tolerance) const {
    for (int k = 0; k < vectors; ++k) {
      if (const double error = norm(force[k][i] - pull.force[k]); !(error <= tolerance * pull.size[k])) {
        return testing::AssertionFailure()
               << "vector " << k << " of target " << i << " is off by " << error / pull.size[k];
      }
    }
    if (std::abs(sign * potential[i] - pull.potential) <= tolerance * -pull.potential)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "target " << i << " has the potential " << potential[i] << ", for " << pull.potential;
  }

  Stars targets;
  int count;
  std::vector<int> ids;
  Triples x, v, a;
  std::array<Triples, 3> force;
  std::vector<double> potential;
  std::vector<int> nearest;
};

constexpr double float_tolerance = 2e-6;

}  // namespace tucana::test
