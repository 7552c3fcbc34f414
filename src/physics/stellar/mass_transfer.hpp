#pragma once

#include "physics/stellar/orbit.hpp"
#include "physics/stellar/star.hpp"

// Gas that passes from one star to the other: sections 2.1 and 2.6 of Hurley, Tout & Pols (2002). Rates are
// in Msun a year.
namespace tucana::stellar {

/// The share of a star's wind that its partner catches (Bondi & Hoyle 1944).
double caught_share(const Star& star, const Star& partner, const KeplerOrbit& orbit);

/// Whether the overflow of a Roche lobe of radius R_L runs away.
bool is_unstable(const Star& donor, const Star& accretor, double R_L);

/// The flow from a donor in stable overflow.
double overflow_rate(const Star& donor, double R_L);

/// How much of a `flow` from the donor the accretor keeps.
double kept_rate(const Star& donor, const Star& accretor, double flow);

/// What an accretor does once it has gained `gained` from an overflow that it keeps at the rate `kept`, in an
/// orbit of this period. It may grow younger, swell into a giant, or explode.
void digest(Star& accretor, Type donor, double gained, double kept, double period);

}  // namespace tucana::stellar
