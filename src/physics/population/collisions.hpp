#pragma once

#include "physics/population/update.hpp"

namespace tucana::population {

/// Makes the star at `row` the product of a collision that the dynamics has found. The two `parents` have the
/// columns that they had before, and their present ages. Adds the merger and any supernova to `done`. If the
/// product is nothing, it keeps its row, as in `update`.
void collide(StarTable& stars, std::size_t row, const StarTable& parents,
             const stellar::Prescriptions& prescriptions, Update& done);

/// The unit vector along the angular momentum of two stars about each other; z if they have none.
Vec3 orbital_axis(const StarTable& two);

}  // namespace tucana::population
