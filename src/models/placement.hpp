#pragma once

#include <vector>

#include "core/star_table.hpp"
#include "models/settings.hpp"

namespace tucana {

/// Bodies in the units of the settings' sphere, and about its centre.
struct Placement {
  StarTable bodies;
  double edge = 0;  ///< the radius of the sphere of the main population
};

/// Gives each mass a position and a velocity. `black_hole` is the central mass over the sum of `mass`; it
/// shapes the orbits but is not added. `others` has the masses of each of the settings' further populations,
/// whose bodies come last.
Placement place_bodies(const std::vector<double>& mass, const ModelSettings& settings, double black_hole,
                       const std::vector<std::vector<double>>& others = {});

}  // namespace tucana
