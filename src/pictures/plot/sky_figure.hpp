#pragma once

#include "core/field.hpp"
#include "core/star_table.hpp"
#include "pictures/plot/figure.hpp"

namespace tucana {

/// The stars as they are seen from the Sun: their places on the sky, and their distances, proper motions and
/// radial velocities against right ascension. Throws InputError for N-body units.
Figure sky_figure(const StarTable& stars, double softening, const Field& field);

}  // namespace tucana
