#pragma once

#include "io/table/table.hpp"

/// Catalogues that give places on the sky. Right ascension, declination, distance or parallax, the two proper
/// motions and the radial velocity stand in the roles of x, y, z, vx, vy and vz until they are converted.
namespace tucana::table {

/// Gives those roles to the sky columns, if there are a right ascension and a declination. Throws InputError
/// if the catalogue then lacks something, or is in Galactic coordinates.
void claim_sky_roles(Headings& headings);

/// Whether the headings have a longitude and a latitude on the sky, in any frame.
bool are_sky_coordinates(const Headings& headings);

bool has_sky_roles(const Headings& headings);

/// Replaces the sky columns by Galactocentric positions and velocities.
void convert_sky_columns(Input& input, Table& table, const Request& request);

}  // namespace tucana::table
