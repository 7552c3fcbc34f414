#pragma once

#include <vector>

#include "core/star_table.hpp"
#include "models/settings.hpp"

namespace tucana {

/// Gives each mass a position and a velocity, in the units of the settings' sphere and about its centre.
/// `black_hole` is the central mass over the sum of `mass`; it shapes the orbits but is not added.
StarTable place_bodies(const std::vector<double>& mass, const ModelSettings& settings, double black_hole);

}  // namespace tucana
