// The post-Newtonian terms of a regularised chain, in each of its copies.
#pragma once

#include "shared/chain_step.h"
#include "shared/post_newtonian.h"

namespace tucana::shared {

/// Sets the acceleration of each star by the terms if the links have these `velocities`, and returns their
/// power.
inline Lanes sum_relativistic(const Chain& chain, int n, const LaneVec3* links, const LaneVec3* velocities,
                              LaneVec3* of_stars) {
  const PostNewtonian terms = chain.relativity.weights();
  Lanes power{};
  std::fill_n(of_stars, n + 1, LaneVec3{});
  for (int i = 0; i < n; ++i) {
    LaneVec3 r{}, v{};
    for (int k = i + 1; k <= n; ++k) {
      r += links[k - 1];
      v += velocities[k - 1];
      const double m1 = chain.stars[i].mass, m2 = chain.stars[k].mass, mass = m1 + m2;
      if (mass == 0) continue;
      const double reduced_mass = m1 * m2 / mass;
      const LaneVec3 a = post_newtonian(r, v, mass, reduced_mass / mass, terms);
      of_stars[k] += m1 / mass * a;
      of_stars[i] -= m2 / mass * a;
      power += reduced_mass * dot(a, v);
    }
  }
  return power;
}

/// The terms depend on the velocities. Those are taken in the middle of the kick, so that the leapfrog stays
/// symmetric in time.
static Lanes find_relativistic(Chain* chain, int n, const ChainCopies* copies, const Lanes& dt,
                               LaneVec3* relativistic) {
  std::array<LaneVec3, MOST_CHAIN_STARS> newtonian, velocities, of_stars;
  std::array<Lanes, MOST_CHAIN_STARS> own2;
  Lanes all_own2{}, power{};
  for (int k = 0; k < n; ++k) {
    const LaneVec3 own = own_acceleration(chain, copies, k);
    newtonian[k] = own + perturbation(chain, n, copies, k);
    all_own2 += own2[k] = dot(own, own);
  }
  for (int round = 0; round < 50; ++round) {
    for (int k = 0; k < n; ++k) velocities[k] = copies->v[k] + dt / 2 * (newtonian[k] + relativistic[k]);
    power = sum_relativistic(*chain, n, copies->r, velocities.data(), of_stars.data());
    chain->pair_forces += 2 * n * (n + 1);

    // The next round would change them by this one's change times about their share of the whole force.
    Lanes relativistic2{}, change2{};
    for (int k = 0; k < n; ++k) {
      const LaneVec3 next = of_stars[k + 1] - of_stars[k], change = next - relativistic[k];
      relativistic[k] = next;
      relativistic2 += dot(next, next);
      change2 += own2[k] > 0 ? dot(change, change) / own2[k] : Lanes{};
    }
    const Lanes gain2 = 4 * relativistic2 / all_own2;
    const auto goes_on = (dt != 0) & ((gain2 < 1 ? gain2 * change2 : change2) > 1e-30);
    if ((goes_on[0] | goes_on[1] | goes_on[2] | goes_on[3]) == 0) break;
  }
  return power;
}

}  // namespace tucana::shared
