#include "core/sky.hpp"

#include <numbers>

namespace tucana {
namespace {

constexpr double degree = std::numbers::pi / 180, mas_per_year = degree / 3.6e6 / si::year;

constexpr double centre_ra = 266.4051 * degree, centre_dec = -28.936175 * degree;
/// The turn about the line of sight to the centre that makes the Galactic plane level.
constexpr double roll = 58.5986320306 * degree;
constexpr double centre_distance = 8122 * si::parsec, sun_height = 20.8 * si::parsec;
constexpr Vec3 sun_velocity{12.9e3, 245.6e3, 7.78e3};

/// Three orthogonal unit vectors.
struct Axes {
  Vec3 x, y, z;

  Vec3 components_of(Vec3 v) const { return {dot(x, v), dot(y, v), dot(z, v)}; }
  Vec3 vector_of(Vec3 components) const { return components.x * x + components.y * y + components.z * z; }
};

/// The directions outward, east and north at a point of the sky.
Axes axes_at(double ra, double dec) {
  const Vec3 outward{std::cos(dec) * std::cos(ra), std::cos(dec) * std::sin(ra), std::sin(dec)};
  const Vec3 east{-std::sin(ra), std::cos(ra), 0};
  return {outward, east, cross(outward, east)};
}

/// The Galactocentric axes in the ICRS.
Axes galactocentric_axes() {
  const auto [inward, east, north] = axes_at(centre_ra, centre_dec);
  const Vec3 y = std::cos(roll) * east + std::sin(roll) * north, up = cross(inward, y);
  const double tilt = std::asin(sun_height / centre_distance);
  return {std::cos(tilt) * inward + std::sin(tilt) * up, y, std::cos(tilt) * up - std::sin(tilt) * inward};
}

const Axes galaxy = galactocentric_axes();
const Vec3 sun_position = -centre_distance * galaxy.components_of(axes_at(centre_ra, centre_dec).x);

}  // namespace

Body from_sky(const SkyPlace& place, const Units& units) {
  const double length = units.si(Dimension::length), speed = units.si(Dimension::speed);
  const Axes sky = axes_at(place.ra * degree, place.dec * degree);
  const double distance = place.distance * length;
  const Vec3 motion{place.radial_velocity * speed, distance * mas_per_year * place.pmra,
                    distance * mas_per_year * place.pmdec};
  return {0, (sun_position + distance * galaxy.components_of(sky.x)) / length,
          (sun_velocity + galaxy.components_of(sky.vector_of(motion))) / speed};
}

SkyPlace on_sky(const Body& body, const Units& units) {
  const double length = units.si(Dimension::length), speed = units.si(Dimension::speed);
  const Vec3 x = galaxy.vector_of(length * body.position - sun_position);
  const double ra = std::atan2(x.y, x.x), dec = std::atan2(x.z, std::hypot(x.x, x.y)), distance = norm(x);
  const Vec3 motion = axes_at(ra, dec).components_of(galaxy.vector_of(speed * body.velocity - sun_velocity));
  return {.ra = ra / degree + (ra < 0 ? 360 : 0),
          .dec = dec / degree,
          .distance = distance / length,
          .pmra = motion.y / (distance * mas_per_year),
          .pmdec = motion.z / (distance * mas_per_year),
          .radial_velocity = motion.x / speed};
}

}  // namespace tucana
