#pragma once

#include "physics/stellar/structure.hpp"

namespace tucana::stellar {

/// What a giant would look like without its envelope.
struct BareCore {
  Surface surface;
  bool is_degenerate = false;
};

/// The core as a new white dwarf of helium, or of carbon and oxygen.
BareCore degenerate_helium_core(double c, double Z);
BareCore degenerate_carbon_core(double c, double Z);

/// Gives a giant of mass M its core radius and, if its envelope is thin (mu < 1), shrinks it towards its bare
/// core: section 6.3 of Hurley, Pols & Tout (2000).
void fit_envelope(Structure& giant, double M, double mu, const BareCore& core);

/// The convective share of an envelope of radius R. It is whole at the radius of the Hayashi track.
inline double convective_share(double R, double R_Hayashi) {
  return pow(clamp(4 * sqrt(R / R_Hayashi) - 3, 0.0, 1.0), 5);
}

}  // namespace tucana::stellar
