// The post-Newtonian force between two bodies. Shared by host and device; G = 1.
#pragma once
#include "shared/chain_lanes.h"
#include "shared/post_newtonian_terms.h"

#ifdef __cplusplus
namespace tucana::shared {
#endif

/// What the terms add to the acceleration of one body as seen from the other, in harmonic coordinates
/// (Blanchet 2014). `nu` is m1 m2 / mass^2. The host takes several copies of the two at once.
static inline LaneVec3 post_newtonian(LaneVec3 separation, LaneVec3 velocity, double mass, double nu,
                                      PostNewtonian terms) {
  const double inverse_c = terms.inverse_light_speed;
  const Lanes r2 = dot(separation, separation), inverse_r = 1 / LANE_ROOTS(r2);
  const LaneVec3 n = inverse_r * separation, v = inverse_c * velocity;
  const Lanes v2 = dot(v, v), rdot = dot(n, v), rdot2 = rdot * rdot;
  const Lanes u = mass * inverse_r * inverse_c * inverse_c;
  const Lanes A1 = (1 + 3 * nu) * v2 - 1.5 * nu * rdot2 - (4 + 2 * nu) * u;
  const Lanes B1 = -(4 - 2 * nu) * rdot;
  const Lanes A2 = 0.75 * (12 + 29 * nu) * u * u + nu * (3 - 4 * nu) * v2 * (v2 - 1.5 * rdot2) +
                   1.875 * nu * (1 - 3 * nu) * rdot2 * rdot2 - 0.5 * nu * (13 - 4 * nu) * u * v2 -
                   (2 + 25 * nu + 2 * nu * nu) * u * rdot2;
  const Lanes B2 =
      -rdot / 2 * (nu * (15 + 4 * nu) * v2 - (4 + 41 * nu + 8 * nu * nu) * u - 3 * nu * (3 + 2 * nu) * rdot2);
  const Lanes A5 = -1.6 * nu * u * rdot * (3 * v2 + 17.0 / 3 * u);
  const Lanes B5 = 1.6 * nu * u * (v2 + 3 * u);
  const Lanes A = terms.first * A1 + terms.second * A2 + terms.radiation * A5;
  const Lanes B = terms.first * B1 + terms.second * B2 + terms.radiation * B5;
  return (-mass * inverse_r * inverse_r) * (A * n + B * v);
}

#ifdef __cplusplus
}  // namespace tucana::shared
#endif
