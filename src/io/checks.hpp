#pragma once

#include <functional>
#include <optional>

#include "io/read.hpp"

namespace tucana {

/// Throws InputError, naming both lines, if a star shares its position with a massive one: without
/// softening the force on it is infinite.
void refuse_coincident_stars(const Input& input);

/// Physical units in which stars that were read as G = 1 make more sense.
struct LikelyUnits {
  Units units;
  std::string name;                 ///< as people write them
  double virial_ratio = 0;          ///< in those units
  double nbody_virial_ratio = 0;    ///< with G = 1
  std::vector<std::string> others;  ///< the names of further units that fit
};

/// The potential energy of the stars as they were read. It is called only if it is needed.
using PotentialEnergy = std::function<double()>;

/// Returns nothing unless neither file nor user named the units, and the stars are far from equilibrium with
/// G = 1 but near it in other usual units.
std::optional<LikelyUnits> likely_units(const Input& input, const PotentialEnergy& potential_energy);

/// Both readings, and the option for each.
std::string describe(const LikelyUnits& likely);

/// The question to ask if the radii seem to be in another unit: most stars overlap, or radii without a unit
/// are far larger than any star. Returns nothing if there is no such doubt.
std::optional<std::string> doubt_about_radii(const Input& input);

/// Throws InputError, naming both choices of --units, where `likely_units` finds any.
void refuse_doubtful_units(const Input& input, const PotentialEnergy& potential_energy);

}  // namespace tucana
