#pragma once

#include "core/units.hpp"

namespace tucana {

/// The radius of a star of solar composition on the zero-age main sequence, in physical `units`: equation 2
/// of Tout, Pols, Eggleton & Han (1996), which holds from 0.1 to 100 Msun. Heavier stars follow its slope
/// there. Brown dwarfs and giant planets have 0.1 Rsun, and bodies lighter than Jupiter keep its density.
double main_sequence_radius(double mass, const Units& units);
/// The same, from Msun to Rsun.
double main_sequence_radius_in_suns(double mass);

}  // namespace tucana
