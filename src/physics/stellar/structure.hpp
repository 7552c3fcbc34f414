#pragma once

#include "physics/stellar/maths.hpp"

namespace tucana::stellar {

struct Surface {
  double L = 0, R = 0;

  /// The effective temperature, in K.
  double temperature() const { return R > 0 ? 1000 * sqrt(sqrt(1130 * L) / R) : 0; }
};

/// What the fits say of a star at one point of its track.
struct Structure {
  Surface surface;
  double core_mass = 0;    ///< of helium or, in types 6, 8 and 9, of carbon. A remnant is all core
  double carbon_core = 0;  ///< in types 5, 6, 8 and 9
  double c_BAGB = 0;  ///< in those types, the helium core at the base of the AGB, which decides their fate
  double core_radius = 0;
  double convective_share = 0;  ///< of the envelope's mass
  double elapsed = 0;           ///< the share of the phase that is over, in types 0, 1, 2, 4 and 7
  double phase_end = never;     ///< the track age at which the next phase begins, in Myr
  double step = never;          ///< a time in which the structure changes little, in Myr
};

/// A step lasts this share of a phase or, where a shell burns, of the time in which the core grows.
constexpr double step_in_phase = 0.01, step_in_core_growth = 0.002;

}  // namespace tucana::stellar
