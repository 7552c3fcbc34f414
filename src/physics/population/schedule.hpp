#pragma once

#include "core/star_table.hpp"
#include "physics/stellar/binary.hpp"
#include "physics/stellar/single.hpp"

// When the dynamics must next hear from stellar evolution.
namespace tucana::population {

/// The years until a star of this age, or a pair, has changed enough to be due.
double years_until_due(const stellar::Star& star, double age, const stellar::Prescriptions& prescriptions);
double years_until_due(stellar::Binary pair, double age, stellar::Prescriptions prescriptions);

/// The same for a pair whose eccentricity a third body on the `outer` orbit drives up and down.
double years_until_due(const stellar::Binary& pair, const stellar::KeplerOrbit& outer, double third_mass,
                       double age, const stellar::Prescriptions& prescriptions);

/// Whether the future of a pair depends on its pericentre, through tides, overflow or radiation.
bool is_close(const stellar::KeplerOrbit& orbit, double m1, double m2, double sum_of_radii);

/// The time from an update of these stars to the next, in their units. An update disturbs the integration of
/// all stars, so in a cluster those that are due wait for one another.
double time_to_next_update(const StarTable& stars);

}  // namespace tucana::population
