#pragma once

#include "physics/stellar/prescriptions.hpp"
#include "physics/stellar/star.hpp"

namespace tucana::stellar {

/// What an exploding star leaves.
struct Supernova {
  enum class Kind : std::uint8_t { core_collapse, electron_capture, pair_instability, thermonuclear };

  Kind kind = Kind::thermonuclear;
  Type remnant = Type::nothing;
  double mass = 0;
  double fallback = 0;  ///< the share of the star outside the first neutron star that falls back onto it
};

Supernova supernova_of(const Star& exploding, Prescriptions::Remnants remnants);

/// Makes an exploding star its remnant, and returns the remnant's kick. The kick depends on the seed and on
/// the star's ID, and not on when or where it explodes.
Vec3 explode(Star& exploding, const Prescriptions& prescriptions);

}  // namespace tucana::stellar
