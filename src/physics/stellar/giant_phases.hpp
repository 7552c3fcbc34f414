#pragma once

#include "physics/stellar/giant_track.hpp"

// The structure of a star of present mass M at the age t (in Myr) along its track, phase by phase:
// sections 5.1 to 5.4 of Hurley, Pols & Tout (2000). Past the end of a phase, each function gives the star at
// that end.
namespace tucana::stellar {

/// The core never shrinks here, so it is at least `core_so_far`.
Structure in_hertzsprung_gap(const Fits& fits, const GiantTrack& track, double M, double t,
                             double core_so_far);
Structure on_giant_branch(const Fits& fits, const GiantTrack& track, double M, double t);
Structure burning_core_helium(const Fits& fits, const GiantTrack& track, double M, double t);
Structure on_early_agb(const Fits& fits, const GiantTrack& track, double M, double t);
Structure on_pulsing_agb(const Fits& fits, const GiantTrack& track, double M, double t);

}  // namespace tucana::stellar
