#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/errors.hpp"
#include "integrate/groups/hierarchy.hpp"

namespace tucana {

/// Kinetic plus potential, with G = 1.
double energy_of(std::span<const Member> stars, double softening);

/// The greatest distance between two of them.
double diameter(std::span<const Member> stars);

/// No step was accurate enough. The stars, by row, are the closest two.
struct StalledGroup : Error {
  StalledGroup(int one, int other) : Error("no regularised step is accurate enough"), stars{one, other} {}
  std::array<int, 2> stars;
};

/// A few stars on their own, with G = 1, through any close approach or collision: the leapfrog of the
/// logarithmic Hamiltonian (Mikkola & Tanikawa 1999; Preto & Tremaine 1999), extrapolated to zero step, in
/// chain coordinates (Mikkola & Aarseth 1993).
class RegularisedSystem {
 public:
  /// `tolerance` is the relative error of a step.
  RegularisedSystem(std::span<const Member> stars, double softening, double tolerance);

  /// Throws StalledGroup.
  void advance(double duration);
  /// Goes on for about `duration`, unless the stars are about to be more than `limit` apart or have taken
  /// `most_steps`. Returns the time that has passed.
  double explore(double duration, double limit, int most_steps);

  /// About their centre of mass, in the order in which they were given.
  std::vector<Member> stars() const;
  /// How many pair forces have been computed.
  double pair_forces() const { return pair_forces_; }

 private:
  /// The time, then the position and the velocity of each star of the chain relative to the one before it.
  struct Chain {
    double time = 0;
    std::vector<Vec3> links;
  };

  std::size_t link_count() const { return order_.size() - 1; }
  double kinetic(const Vec3* velocities) const;
  double pull(const Vec3* positions);
  void leapfrog(double sigma, int substeps, Chain& change);
  bool try_step(double sigma);
  void accept();
  void rechain();
  double time_rate();

  std::vector<Member> given_;
  std::vector<std::size_t> order_;  ///< of the chain, as places in `given_`
  std::vector<double> masses_;      ///< in the chain's order
  double mass_ = 0, softening2_, tolerance_;
  double binding_ = 0;  ///< minus the energy
  double offset_ = 0;   ///< keeps the time running evenly where the potential is weak
  double sigma_ = 0;    ///< the step to try next
  double pair_forces_ = 0;
  Chain state_;
  std::vector<Chain> table_;  ///< of the extrapolation; after a good step its first entry is the change
  std::vector<Vec3> moved_, accelerations_;
};

}  // namespace tucana
