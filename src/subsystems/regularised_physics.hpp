// The post-Newtonian terms of a regularised chain.
#pragma once

#include <array>

#include "shared/chain.h"

namespace tucana {

/// A link in a kick with post-Newtonian terms.
struct KickedLink {
  Vec3 r, v;
  Vec3 own, newtonian, relativistic;  ///< accelerations
};
using KickedLinks = std::array<KickedLink, MOST_CHAIN_STARS - 1>;

/// Sets the post-Newtonian accelerations of the `links` for a kick of `dt`, and returns their power. They
/// depend on the velocities, which are those in the middle of the kick, so that the leapfrog stays symmetric
/// in time.
double find_relativistic_forces(shared::Chain& chain, KickedLinks& links, double dt);

}  // namespace tucana
