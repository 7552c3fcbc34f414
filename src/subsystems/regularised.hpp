#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/errors.hpp"
#include "shared/chain.h"
#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"

namespace tucana {

/// Kinetic plus potential, with G = 1.
double energy_of(std::span<const Member> stars, double softening);

/// The greatest distance between two of them.
double diameter(std::span<const Member> stars);

/// No step was accurate enough. The stars, by row, are the closest two.
struct StalledSubsystem : Error {
  StalledSubsystem(int one, int other) : Error("no regularised step is accurate enough"), stars{one, other} {}
  std::array<int, 2> stars;
};

/// A few stars on their own, with G = 1, through any close approach or collision: the leapfrog of the
/// logarithmic Hamiltonian (Mikkola & Tanikawa 1999; Preto & Tremaine 1999), extrapolated to zero step, in
/// chain coordinates (Mikkola & Aarseth 1993).
///
/// The energy hardly notices the encounters of a light star. So in the time transformation, a link of the
/// chain that has a small reduced mass and is mostly under its own force gets ballast: it adds the Kepler
/// energy of that much more reduced mass.
///
/// The steps are in shared/chain_step.h and chain_motion.h, which a device runs too.
class RegularisedSystem {
 public:
  static constexpr std::size_t most_stars = MOST_CHAIN_STARS;

  /// `tolerance` is the relative error of a step. Some stars may be `averaged` pairs, whose orbits it changes
  /// in place.
  RegularisedSystem(std::span<const Member> stars, double softening, double tolerance,
                    const Relativity& relativity = {}, std::span<AveragedPair> averaged = {});

  /// Goes forwards by `duration`. Throws StalledSubsystem.
  void advance(double duration);
  /// Takes one step towards the time `end`, which lasts about `longest` at most. Throws StalledSubsystem.
  void step(double end, double longest);
  /// Takes note of a change in the tidal energy of its averaged pairs, which others have made.
  void add_energy(double energy) { chain_.binding -= energy; }
  /// Takes the steps of a stint, and notes in it how they went.
  void run(shared::Stint& stint);
  bool has_reached(double end) const { return shared::has_reached(&chain_, end); }
  /// Goes on for about `duration`, unless the stars are about to be more than `limit` apart, two are about to
  /// touch or to pass within `encounter_distance`, or they have taken `most_steps`. Returns the time that has
  /// passed.
  double explore(double duration, double limit, int most_steps, double encounter_distance = 0);

  /// About their centre of mass, in the order in which they were given.
  std::vector<Member> stars() const;
  /// The time that has passed.
  double time() const { return chain_.time; }
  /// Whether the Kepler orbit of any two stars would bring them into contact.
  bool is_on_collision_course() const { return std::isfinite(next_contact().time); }
  shared::ChainContact next_contact() const;
  /// What post-Newtonian terms have taken from the Newtonian energy.
  double lost_energy() const { return chain_.lost; }
  /// How many pair forces have been computed.
  double pair_forces() const { return chain_.pair_forces; }
  /// The error to report if no step is accurate enough.
  StalledSubsystem stall() const;
  /// The whole state, for a device to run stints on.
  shared::Chain& chain() { return chain_; }

 private:
  std::vector<Member> given_;
  shared::Chain chain_{};
};

}  // namespace tucana
