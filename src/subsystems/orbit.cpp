#include "subsystems/orbit.hpp"

#include <algorithm>
#include <numbers>

#include "core/kepler.hpp"

namespace tucana {
namespace {

using std::numbers::pi;

/// Below this, the direction of the eccentricity vector is rounding.
constexpr double circular = 1e-14;

Vec3 unit(Vec3 v) { return v / norm(v); }

/// `v` without its part along `normal`, unless a radial orbit has no normal to speak of.
Vec3 in_plane(Vec3 v, Vec3 normal) {
  return dot(normal, normal) < 0.25 ? v : v - normal * (dot(v, normal) / dot(normal, normal));
}

}  // namespace

std::optional<Orbit> Orbit::through(Separation state, double mass) {
  const auto [r, v] = state;
  const double a = semi_major_axis(norm(r), v, mass);
  if (!(a > 0 && std::isfinite(a))) return std::nullopt;
  const shared::Ellipse ellipse = shared::ellipse_through(state, mass, a);
  const Vec3 j = ellipse.j, e = in_plane(ellipse.e, j);
  Orbit orbit{.mass = mass, .a = a, .ellipse = {e, j}, .axis = unit(norm(e) > circular ? e : r)};

  // r = a (cos E - e) axis + a sin E (j x axis), and r.v = e sqrt(M a) sin E.
  const double cos_E = dot(r, orbit.axis) / a + norm(e);
  const double sin_E = norm(e) < 0.5 ? dot(r, cross(j, orbit.axis)) / (a * dot(j, j))
                                     : dot(r, v) / (norm(e) * std::sqrt(mass * a));
  orbit.anomaly = std::atan2(sin_E, cos_E) - norm(e) * sin_E;
  return orbit;
}

Separation Orbit::separation() const {
  const double e = std::min(eccentricity(), 1.0);
  // The phase is good to no more than this, and a radial orbit has no finite speed at exactly 0.
  constexpr double least_anomaly = 1e-15;
  const double E = eccentric_anomaly(std::copysign(std::max(std::abs(anomaly), least_anomaly), anomaly), e);
  // 1 - e and 1 - cos E, in forms that keep their digits near the pericentre of a narrow orbit.
  const double gap = dot(ellipse.j, ellipse.j) / (1 + e);
  const double versine = 2 * std::pow(std::sin(E / 2), 2);
  const Vec3 across = cross(ellipse.j, axis);
  return {a * ((gap - versine) * axis + std::sin(E) * across),
          mean_motion() * a / (gap + e * versine) * (std::cos(E) * across - std::sin(E) * axis)};
}

double Orbit::period() const { return 2 * pi / mean_motion(); }

void Orbit::advance(double duration) { anomaly = std::remainder(anomaly + mean_motion() * duration, 2 * pi); }

void Orbit::precess(double angle) {
  axis = turned(axis, unit(ellipse.j), angle);
  ellipse.e = eccentricity() * axis;
}

void Orbit::reshape(shared::Ellipse next) {
  if (next.e == ellipse.e && next.j == ellipse.j) return;
  ellipse = next;
  const Vec3 old_axis = axis;
  axis = unit(in_plane(norm(next.e) > circular ? next.e : old_axis, next.j));
  if (next.j == Vec3{}) return;
  const double turn = std::atan2(dot(cross(old_axis, axis), unit(next.j)), dot(old_axis, axis));
  anomaly = std::remainder(anomaly - turn, 2 * pi);
}

}  // namespace tucana
