// Pairs, multiples and encounters to put into tests, and their orbits. G = 1.
#pragma once

#include <numbers>

#include "core/star_table.hpp"

namespace tucana::test {

/// One body as seen from another.
struct Relative {
  Vec3 r, v;
};

/// Turned by `tilt` about the x axis.
inline Relative tilted(Relative state, double tilt) {
  const auto turn = [c = std::cos(tilt), s = std::sin(tilt)](Vec3 u) {
    return Vec3{u.x, c * u.y - s * u.z, s * u.y + c * u.z};
  };
  return {turn(state.r), turn(state.v)};
}

/// An ellipse in the xy plane with its pericentre towards +x, of two bodies with this `mass` in all.
struct Kepler {
  double mass = 1, a = 1, e = 0;

  double period() const { return 2 * std::numbers::pi * std::sqrt(a * a * a / mass); }

  /// At `time` after apocentre. Solves Kepler's equation by bisection.
  Relative at(double time = 0) const {
    using std::numbers::pi;
    const double mean_anomaly = std::fmod(pi + 2 * pi * time / period(), 2 * pi);
    double E = pi;
    for (double step = pi / 2; step > 1e-16 && time != 0; step /= 2) {
      E += E - e * std::sin(E) < mean_anomaly ? step : -step;
    }
    const double b = std::sqrt((1 - e) * (1 + e)), speed = std::sqrt(mass / a) / (1 - e * std::cos(E));
    return {a * Vec3{std::cos(E) - e, b * std::sin(E), 0}, speed * Vec3{-std::sin(E), b * std::cos(E), 0}};
  }
};

/// Makes two stars of the one at `row`, with the same centre of mass. The second has `share` of the mass and
/// is appended; returns its row.
inline std::size_t split_star(StarTable& stars, std::size_t row, Relative second, double share = 0.5) {
  stars.add(share * stars.mass[row], stars.position[row] + (1 - share) * second.r,
            stars.velocity[row] + (1 - share) * second.v);
  stars.mass[row] *= 1 - share;
  stars.position[row] -= share * second.r;
  stars.velocity[row] -= share * second.v;
  return stars.size() - 1;
}

/// Two stars with a mass of 1 in all.
inline StarTable two_stars(Relative second, double share = 0.5, Vec3 place = {}) {
  StarTable stars;
  stars.add(1, place, {});
  split_star(stars, 0, second, share);
  return stars;
}

/// Chenciner and Montgomery's three equal masses on one curve.
inline StarTable figure_eight() {
  StarTable stars;
  const Vec3 x{0.97000436, -0.24308753, 0}, v{-0.93240737, -0.86473146, 0};
  stars.add(1, x, -v / 2);
  stars.add(1, -x, -v / 2);
  stars.add(1, {}, v);
  return stars;
}

inline Relative relative(const StarTable& stars, std::size_t first, std::size_t second) {
  return {stars.position[second] - stars.position[first], stars.velocity[second] - stars.velocity[first]};
}

struct Elements {
  double a = 0;  ///< negative if the two are not bound
  Vec3 e;
};

inline Elements elements(const StarTable& stars, std::size_t first, std::size_t second) {
  const auto [r, v] = relative(stars, first, second);
  const double mass = stars.mass[first] + stars.mass[second];
  return {1 / (2 / norm(r) - dot(v, v) / mass), cross(v, cross(r, v)) / mass - r / norm(r)};
}

/// Makes the star at `row` a triple: two quarters of its mass with semi-major axis `a` and e = 0.1, inclined
/// by 70 degrees to the circle of radius 20 a on which the other half moves. The star and the last one are
/// the pair. Returns the pair's period over 2 pi.
inline double split_into_kozai_triple(StarTable& stars, std::size_t row, double a) {
  const double speed = std::sqrt(stars.mass[row] / 2 / a);
  split_star(stars, row, {{20 * a, 0, 0}, {0, 0.316227766 * speed, 0}});
  split_star(stars, row, {a * Vec3{0, 0.307818129, 0.845723359}, {-1.105541597 * speed, 0, 0}});
  return a / speed;
}

/// Makes the star at `row` a circular pair of semi-major axis `a`, and an intruder twice as heavy that falls
/// on it from 30 a. The star and the last one are the pair, and the one before that is the intruder. `miss`
/// is in units of a. Returns the pair's period.
inline double split_into_collision(StarTable& stars, std::size_t row, double a, Vec3 miss, double tilt) {
  const Kepler pair{stars.mass[row] / 3, a};
  split_star(stars, row, {a * (Vec3{30, 0, 0} + miss), {-0.6 * std::sqrt(pair.mass / a), 0, 0}}, 2.0 / 3);
  split_star(stars, row, tilted(pair.at(), tilt));
  return pair.period();
}

}  // namespace tucana::test
