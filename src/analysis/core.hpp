#pragma once

#include <optional>
#include <span>

#include "analysis/surroundings.hpp"
#include "core/body.hpp"

namespace tucana {

/// The core as Casertano & Hut (1985) define it, from the density rho around each body.
struct Core {
  Vec3 centre, velocity;  ///< weighted by rho
  double radius = 0;      ///< the rms distance from the centre, weighted by rho^2
  double density = 0;     ///< weighted by rho
};

/// Returns nothing if there are too few bodies for a density. Bodies far from most others are left out,
/// however dense a clump they form, and so are those in tidal tails.
std::optional<Core> find_core(std::span<const Body> bodies, const Surroundings& surroundings = {});

}  // namespace tucana
