#include "physics/stellar/orbit.hpp"

#include "core/kepler.hpp"

namespace tucana::stellar {

std::optional<KeplerOrbit> KeplerOrbit::through(const Motion& relative, double M) {
  const auto [r, v] = relative;
  const Vec3 h = cross(r, v), to_apse = eccentricity_vector(r, v, G * M);
  KeplerOrbit orbit{.a = semi_major_axis(norm(r), v, G * M), .e = norm(to_apse)};
  if (!(orbit.a > 0 && orbit.a < never && orbit.e < 1 && norm(h) > 0)) return {};
  orbit.axis = h / norm(h);
  // The apse of a circle is mere rounding, which need not even lie in the plane.
  const Vec3 in_plane = orbit.e > 1e-14 ? to_apse - dot(to_apse, orbit.axis) * orbit.axis : r;
  orbit.apse = in_plane / norm(in_plane);
  const double E = std::atan2(dot(r, cross(orbit.axis, orbit.apse)) / sqrt(1 - square(orbit.e)),
                              dot(r, orbit.apse) + orbit.a * orbit.e);
  orbit.mean_anomaly = E - orbit.e * std::sin(E);
  return orbit;
}

Motion KeplerOrbit::motion(double M) const {
  const double E = eccentric_anomaly(std::remainder(mean_anomaly, 2 * pi), e);
  const double cos_E = std::cos(E), sin_E = std::sin(E);
  const Vec3 minor = sqrt(1 - e * e) * cross(axis, apse);
  return {a * ((cos_E - e) * apse + sin_E * minor),
          sqrt(G * M / a) / (1 - e * cos_E) * (cos_E * minor - sin_E * apse)};
}

}  // namespace tucana::stellar
