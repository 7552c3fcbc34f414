#include "core/elements.hpp"

#include "core/errors.hpp"
#include "core/kepler.hpp"

namespace tucana {

Body from_elements(const Elements& elements, double mu) {
  const auto [a, e, i, Omega, omega, f] = elements;
  const double p = a * (1 - e * e), r = p / (1 + e * std::cos(f));
  if (!(mu > 0)) throw InputError("an orbit needs a mass above 0");
  if (!(e >= 0 && p > 0))
    throw InputError(
        "a = {} and e = {} are no orbit: an ellipse has a > 0 and e < 1, and a hyperbola a < 0 and e > 1", a,
        e);
  if (!(r > 0)) throw InputError("the true anomaly {} lies beyond the asymptote of this hyperbola", f);
  const Vec3 node{std::cos(Omega), std::sin(Omega), 0};
  const Vec3 ahead{-std::cos(i) * node.y, std::cos(i) * node.x, std::sin(i)};
  const Vec3 outward = std::cos(omega + f) * node + std::sin(omega + f) * ahead;
  const Vec3 along = std::cos(omega + f) * ahead - std::sin(omega + f) * node;
  return {.position = r * outward,
          .velocity = std::sqrt(mu / p) * (e * std::sin(f) * outward + p / r * along)};
}

Elements to_elements(Vec3 r, Vec3 v, double mu) {
  const Vec3 h = cross(r, v), e = eccentricity_vector(r, v, mu);
  constexpr double rounding = 1e-14;
  const Vec3 node = std::hypot(h.x, h.y) > rounding * norm(h) ? Vec3{-h.y, h.x, 0} : Vec3{1, 0, 0};
  const Vec3 pericentre = norm(e) > rounding ? e : node;
  const auto angle = [&h](Vec3 from, Vec3 to) {
    return std::atan2(dot(cross(from, to), h), norm(h) * dot(from, to));
  };
  return {.a = semi_major_axis(norm(r), v, mu),
          .e = norm(e),
          .inclination = std::atan2(std::hypot(h.x, h.y), h.z),
          .node = std::atan2(node.y, node.x),
          .pericentre = angle(node, pericentre),
          .true_anomaly = angle(pericentre, r)};
}

}  // namespace tucana
