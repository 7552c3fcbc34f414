#pragma once

#include "core/star_table.hpp"
#include "physics/stellar/orbit.hpp"
#include "physics/stellar/star.hpp"

// This folder applies stellar evolution to a whole table of stars, whose columns hold all of its state.
namespace tucana::population {

/// The size of a table's units in those of stellar evolution.
struct SolarScale {
  explicit SolarScale(const Units& units);

  /// The motion of `other` as seen from `one`.
  stellar::Motion relative_motion(const Body& one, const Body& other) const {
    return {Rsun * (other.position - one.position), speed * (other.velocity - one.velocity)};
  }

  double Msun, Rsun, years, speed;
};

/// Sets every `age` for the time of the table.
void update_ages(StarTable& stars);

/// The star of a row, as it was at its `evolved_age`.
stellar::Star read_star(const StarTable& stars, std::size_t row, const SolarScale& scale);

/// Writes the radius, the luminosity and the temperature. A donor reaches only to its Roche lobe.
void write_surface(StarTable& stars, std::size_t row, const stellar::Star& star, double reach,
                   const SolarScale& scale);

/// Writes the mass, the surface and the state of a star that has been evolved to its `age`.
void write_star(StarTable& stars, std::size_t row, const stellar::Star& star, double reach,
                const SolarScale& scale);

inline bool has_type(const StarTable& stars, std::size_t row, stellar::Type type) {
  return !stars.type.empty() && stars.type[row] == number(type);
}

}  // namespace tucana::population
