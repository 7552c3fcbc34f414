#pragma once

#include <optional>
#include <span>

#include "analysis/surroundings.hpp"
#include "core/body.hpp"

namespace tucana {

/// After Casertano & Hut (1985), from the density rho around each body.
struct Core {
  Vec3 centre, velocity;  ///< weighted by rho
  double radius = 0;      ///< the rms distance from the centre, weighted by rho^2
  double density = 0;     ///< weighted by rho
};

/// Nothing if there are too few bodies for a density. Bodies far from most others have no say, however
/// dense a clump they form, and nor have those in tidal tails.
std::optional<Core> find_core(std::span<const Body> bodies, const Surroundings& surroundings = {});

}  // namespace tucana
