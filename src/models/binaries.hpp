#pragma once

#include <vector>

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// A companion as it is seen from the centre of mass of the stars that it orbits.
struct RelativeOrbit {
  Vec3 position;
  Vec3 velocity;
};

/// A binary, or a hierarchy in which each further star orbits all those before it.
struct StellarSystem {
  std::vector<double> mass;
  std::vector<RelativeOrbit> orbits;  ///< of the stars from the second on
};

struct StellarSystems {
  std::vector<StellarSystem> multiples;
  std::vector<double> singles;
};

/// Joins stars of these masses into the binaries and hierarchies that the settings ask for. Each orbit is at
/// a random phase and in a random orientation. Throws InputError if the settings leave no possible orbit.
StellarSystems form_systems(const std::vector<double>& mass, const ModelSettings& settings);

}  // namespace tucana
