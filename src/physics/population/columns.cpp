#include "physics/population/columns.hpp"

#include "physics/population/birth.hpp"

namespace tucana::population {

using namespace stellar;

SolarScale::SolarScale(const Units& units)
    : Msun(units.si(Dimension::mass) / si::solar_mass),
      Rsun(units.si(Dimension::length) / si::solar_radius),
      years(units.si(Dimension::time) / si::year),
      speed(Rsun / years) {}

void update_ages(StarTable& stars) {
  for (std::size_t row = 0; row < stars.size(); ++row) {
    if (is_unborn(stars, row)) continue;
    stars.age[row] = max(stars.evolved_age[row], stars.time - stars.birth_time[row]);
  }
}

Star read_star(const StarTable& stars, std::size_t row, const SolarScale& scale) {
  const auto type = static_cast<Type>(stars.type[row]);
  const double mass = stars.mass[row] * scale.Msun;
  // If the mass of a star without a core has been changed from outside, it moves to the track of its new
  // mass.
  const bool follows_mass = !is_giant(type) && !is_remnant(type);
  Star star({.id = stars.id[row],
             .type = type,
             .metallicity = stars.metallicity[row],
             .mass = follows_mass ? stars.track_mass[row] : mass,
             .track_mass = stars.track_mass[row],
             .track_age = stars.track_age[row],
             .core_mass = stars.core_mass[row],
             .kerr_spin = stars.kerr_spin[row],
             .is_donor = stars.is_donor[row] != 0});
  if (star.mass() != mass) star.advance(0, mass);
  star.set_spin(stars.rotation[row] * star.moment_of_inertia(star.radius()));
  return star;
}

void write_surface(StarTable& stars, std::size_t row, const Star& star, double reach,
                   const SolarScale& scale) {
  stars.radius[row] = reach / scale.Rsun;
  stars.luminosity[row] = star.luminosity();
  stars.temperature[row] = Surface{star.luminosity(), reach}.temperature();
}

void write_star(StarTable& stars, std::size_t row, const Star& star, double reach, const SolarScale& scale) {
  const StarState& state = star.state();
  if (state.mass != stars.mass[row] * scale.Msun) stars.mass[row] = state.mass / scale.Msun;
  write_surface(stars, row, star, reach, scale);
  stars.type[row] = number(state.type);
  stars.metallicity[row] = state.metallicity;
  stars.kerr_spin[row] = state.kerr_spin;
  stars.track_mass[row] = state.track_mass;
  stars.track_age[row] = state.track_age;
  stars.core_mass[row] = state.core_mass;
  stars.rotation[row] = star.angular_speed(star.radius());
  stars.is_donor[row] = state.is_donor ? 1 : 0;
  stars.evolved_age[row] = stars.due_age[row] = stars.age[row];
  stars.close_pericentre[row] = 0;
}

}  // namespace tucana::population
