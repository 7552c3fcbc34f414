#include "subsystems/regularised_physics.hpp"

#include <algorithm>

#include "subsystems/orbit.hpp"

namespace tucana {

double find_relativistic_forces(shared::Chain& chain, KickedLinks& links, double dt) {
  const auto n = static_cast<std::size_t>(chain.links);
  const shared::ChainStar* const stars = chain.stars;
  std::array<Vec3, MOST_CHAIN_STARS> velocities, of_stars;
  const shared::PostNewtonian terms = chain.relativity.weights();
  double power = 0;
  for (int round = 0, settled = 0; round < 50 && settled == 0; ++round) {
    for (std::size_t k = 0; k < n; ++k) {
      velocities[k] = links[k].v + dt / 2 * (links[k].newtonian + links[k].relativistic);
    }
    power = 0;
    std::fill_n(of_stars.begin(), n + 1, Vec3{});
    for (std::size_t i = 0; i < n; ++i) {
      Separation state;
      for (std::size_t k = i + 1; k <= n; ++k) {
        state = {state.r + links[k - 1].r, state.v + velocities[k - 1]};
        const double mass = stars[i].mass + stars[k].mass,
                     reduced_mass = stars[i].mass * stars[k].mass / mass;
        if (mass == 0) continue;
        const Vec3 a = shared::post_newtonian(state.r, state.v, mass, reduced_mass / mass, terms);
        of_stars[k] += stars[i].mass / mass * a;
        of_stars[i] -= stars[k].mass / mass * a;
        power += reduced_mass * dot(a, state.v);
      }
    }
    // The next round would change them by this one's change times about their share of the whole force.
    double relativistic2 = 0, own2 = 0;
    for (std::size_t k = 0; k < n; ++k) {
      relativistic2 += dot(of_stars[k + 1] - of_stars[k], of_stars[k + 1] - of_stars[k]);
      own2 += dot(links[k].own, links[k].own);
    }
    const double gain2 = std::min(4 * relativistic2 / own2, 1.0);
    settled = 1;
    for (std::size_t k = 0; k < n; ++k) {
      const Vec3 change = of_stars[k + 1] - of_stars[k] - links[k].relativistic;
      links[k].relativistic += change;
      if (gain2 * dot(change, change) > 1e-30 * dot(links[k].own, links[k].own)) settled = 0;
    }
    chain.pair_forces += static_cast<double>(n * (n + 1));
  }
  return power;
}

}  // namespace tucana
