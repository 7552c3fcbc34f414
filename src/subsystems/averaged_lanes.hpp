#pragma once

#include "shared/chain.h"
#include "shared/chain_lanes.h"

namespace tucana::shared {

/// The averaged pairs of a chain, in each of its copies.
///
/// In a kick their orbits follow Milankovitch's equations while all bodies stand still. The extrapolation
/// needs a kick that is the same backwards in time. So each orbit has a twin, and the two take turns as in a
/// leapfrog (Hellstrom & Mikkola 2010).
class AveragedLanes {
 public:
  explicit AveragedLanes(const Chain& chain) : chain_(chain), count_(chain.averaged.size()) {
    for (std::size_t p = 0; p < count_; ++p) {
      const Hierarchy& pair = chain.averaged[p].pair;
      int link = 0;
      while (std::cmp_not_equal(chain.stars[link].place, chain.averaged[p].place)) ++link;
      pairs_[p] = {Multipoles(pair), link, pair.reduced_mass(), 1 / std::sqrt(pair.mass * pair.orbit.a)};
      orbits_[p] = twins_[p] = {in_all_lanes(pair.orbit.ellipse.e), in_all_lanes(pair.orbit.ellipse.j)};
    }
  }

  /// Kicks the orbits by `h`, among bodies that are joined by `links`. Adds the pull of the multipoles to the
  /// bodies' `accelerations`, and takes their energy from `potential`, which is minus that of the bodies.
  void kick(const LaneVec3* links, const Lanes& h, Lanes& potential, LaneVec3* accelerations) {
    for (std::size_t p = 0; p < count_; ++p) find_directions(p, links);
    advance(twins_, orbits_, h / 2, potential, nullptr);
    const Lanes with_tides = advance(orbits_, twins_, h, potential, accelerations);
    advance(twins_, orbits_, h / 2, potential, nullptr);
    potential = with_tides;
  }

  /// Stores the changes of e and j of each pair, as six numbers.
  void store_changes(int lane, double* changes) const {
    for (std::size_t p = 0; p < count_; ++p) {
      const Ellipse& first = chain_.averaged[p].pair.orbit.ellipse;
      store_vec3(changes + 6 * p, in_lane(orbits_[p].e, lane) - first.e);
      store_vec3(changes + 6 * p + 3, in_lane(orbits_[p].j, lane) - first.j);
    }
  }

 private:
  static constexpr int most_pairs = MOST_CHAIN_STARS / 2;

  struct LaneEllipse {
    LaneVec3 e, j;
  };
  using Orbits = std::array<LaneEllipse, most_pairs>;

  struct Pair {
    Multipoles multipoles;
    int link;  ///< its place in the chain
    double reduced_mass;
    double inverse_L;  ///< of a circular orbit, for a unit of reduced mass
  };
  struct Direction {
    LaneVec3 n;
    Lanes inverse_R;
  };

  /// From pair `p` to each other body.
  void find_directions(std::size_t p, const LaneVec3* links) {
    const Pair& pair = pairs_[p];
    const auto note = [&](int k, const LaneVec3& R) {
      const Lanes R2 = dot(R, R), inverse_R = 1 / LANE_ROOTS(R2);
      directions_[p][k] = {inverse_R * R, inverse_R};
    };
    LaneVec3 R{};
    for (int k = pair.link + 1; k <= chain_.links; ++k) note(k, R += links[k - 1]);
    R = LaneVec3{};
    for (int k = pair.link - 1; k >= 0; --k) note(k, R -= links[k]);
  }

  /// Moves some orbits at the rates of the `others`. Returns `potential` less the energy of those.
  Lanes advance(Orbits& orbits, const Orbits& others, const Lanes& h, Lanes potential,
                LaneVec3* accelerations) const {
    Orbits rates;
    for (std::size_t p = 0; p < count_; ++p) {
      const Pair& pair = pairs_[p];
      const auto& [e, j] = others[p];
      LaneVec3 along_e{}, along_j{};
      for (int k = 0; k <= chain_.links; ++k) {
        if (k == pair.link) continue;
        const double mass = chain_.stars[k].mass;
        const auto phi = pair.multipoles.potential(e, j, directions_[p][k].n, directions_[p][k].inverse_R);
        potential -= pair.reduced_mass * mass * phi.value;
        along_e += mass * phi.along_e;
        along_j += mass * phi.along_j;
        if (accelerations == nullptr) continue;
        accelerations[k] -= pair.reduced_mass * phi.along_R;
        accelerations[pair.link] += pair.reduced_mass * mass / chain_.stars[pair.link].mass * phi.along_R;
      }
      rates[p] = {cross(along_e, j) + cross(along_j, e), cross(along_j, j) + cross(along_e, e)};
    }
    const Lanes dt = h / (potential + chain_.offset);
    for (std::size_t p = 0; p < count_; ++p) {
      orbits[p].e += pairs_[p].inverse_L * dt * rates[p].e;
      orbits[p].j += pairs_[p].inverse_L * dt * rates[p].j;
    }
    return potential;
  }

  const Chain& chain_;
  std::size_t count_;
  std::array<Pair, most_pairs> pairs_;
  Orbits orbits_, twins_;
  std::array<std::array<Direction, MOST_CHAIN_STARS>, most_pairs> directions_;
};

}  // namespace tucana::shared
