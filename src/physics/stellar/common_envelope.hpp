#pragma once

#include <optional>

#include "physics/stellar/star.hpp"

namespace tucana::stellar {

/// How two stars, of which at least one is a giant, come out of a common envelope.
struct SpiralIn {
  std::optional<double> a;  ///< of their circular orbit, if they throw the envelope off before they merge
  double merged_mass = 0;   ///< otherwise
};

/// The energy formalism of Webbink (1984), as in section 2.7.1 of Hurley, Tout & Pols (2002).
SpiralIn spiral_in(const Star& one, const Star& other, double a, double alpha);

}  // namespace tucana::stellar
