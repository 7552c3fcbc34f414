#include "physics/launch.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/guiding_centre.hpp"
#include "core/median.hpp"
#include "core/moments.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "physics/friction.hpp"

namespace tucana {
namespace {

double parse_degrees(std::string_view text, std::string_view name, double low, double high) {
  const double degrees = parse_real(text.ends_with("deg") ? trimmed(text.substr(0, text.size() - 3)) : text);
  if (degrees < low || degrees > high)
    throw InputError("the {} {} is not from {} to {} degrees", name, text, low, high);
  return degrees;
}

double parse_proper_motion(std::string_view text) {
  return parse_real(text.ends_with("mas/yr") ? trimmed(text.substr(0, text.size() - 6)) : text);
}

}  // namespace

SkyOption SkyOption::parse(std::string_view text) {
  const auto parts = split(text, ',');
  if (parts.size() != 6) {
    throw InputError(
        "'{}' is not RA,DEC,DISTANCE,PMRA,PMDEC,RV, as in 229.019,-0.121,21.94kpc,-2.73,-2.654,-58.6", text);
  }
  return {{.ra = parse_degrees(parts[0], "right ascension", 0, 360),
           .dec = parse_degrees(parts[1], "declination", -90, 90),
           .pmra = parse_proper_motion(parts[3]),
           .pmdec = parse_proper_motion(parts[4]),
           .radial_velocity = parse_quantity(parts[5], Dimension::speed, Units::astronomical())},
          Quantity::parse_positive(parts[2], Dimension::length)};
}

std::string SkyOption::text() const {
  return fmt::format("{},{},{}{},{},{},{}", place.ra, place.dec, distance.value,
                     distance.unit ? distance.unit->name : "", place.pmra, place.pmdec,
                     place.radial_velocity);
}

Body SkyOption::body(const Units& units) const {
  if (units.is_nbody())
    throw InputError(
        "--sky needs physical units: give --units for a file, or --half-mass-radius for a model");
  SkyPlace in_units = place;
  in_units.distance = distance.in(units);
  in_units.radial_velocity *= 1e3 / units.si(Dimension::speed);
  return from_sky(in_units, units);
}

void move_along_orbit(StarTable& stars, const Field& field, double time) {
  const Moments whole = moments(stars);
  const Body now = whole.mass > 0 ? Body{whole.mass, whole.centre_of_mass, whole.mean_velocity}
                                  : Body{0, median(stars.position), median(stars.velocity)};
  const Body start = field.friction() ? Friction(field, stars.units.gravitational_constant(), 0)
                                            .follow(now, median_distance(stars.position, now.position),
                                                    stars.time, time - stars.time)
                                      : follow_orbit(field.at(stars.time), now, time - stars.time);
  for (Vec3& x : stars.position) x = (x - now.position) + start.position;
  for (Vec3& v : stars.velocity) v = (v - now.velocity) + start.velocity;
  stars.time = time;
}

void note_sense_of_rotation(const Field& field, const Notify& notify) {
  if (std::ranges::any_of(field.components(), [](const shared::FieldComponent& c) { return c.spin > 0; })) {
    notify(
        "note: in the frame of --sky the disc turns clockwise, so a positive spin turns against it; the "
        "Galaxy's bar "
        "has a spin near -40km/s/kpc and an angle near -27deg");
  }
}

}  // namespace tucana
