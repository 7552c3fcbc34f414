#pragma once

#include "subsystems/averaging.hpp"
#include "subsystems/regularised.hpp"
#include "subsystems/tolerances.hpp"

namespace tucana {

/// The stars of a hierarchy in regularised steps, with G = 1. Each of its innermost pairs that is far from
/// all other stars is one body in those steps, and is averaged over its orbit.
class PartlyAveraged {
 public:
  /// `stars` are those of the `hierarchy`, in its order.
  PartlyAveraged(const Hierarchy& hierarchy, std::span<const Member> stars, const Tolerances& tolerances,
                 const Relativity& relativity);
  PartlyAveraged(const PartlyAveraged&) = delete;
  PartlyAveraged& operator=(const PartlyAveraged&) = delete;

  bool averages_any() const { return !mean_.pairs.empty(); }
  /// Whether a pair should now be averaged or resolved. That takes a new system.
  bool is_outdated() const;
  /// Takes a step towards the time `end`. Throws StalledSubsystem.
  void step(double end);

  /// About their centre of mass, in the order in which they were given. Averaged pairs are on their mean
  /// orbits.
  std::vector<Member> mean_stars() const;
  /// Resolves the pairs, and returns the true stars. The system takes no more steps.
  std::vector<Member> finish();
  /// What post-Newtonian terms have taken from the Newtonian energy.
  double lost_energy() const { return mean_.lost_energy + system_.lost_energy(); }
  const RegularisedSystem& regularised() const { return system_; }

 private:
  bool is_clear(const Hierarchy& pair, const Body& centre, std::span<const Member> bodies,
                double margin) const;
  bool can_average(std::span<const Member> bodies, std::size_t place) const;
  AveragedBodies with_pairs_averaged(const Hierarchy& hierarchy, std::span<const Member> stars);
  double longest_step() const;
  void follow_relativity(double duration, double lead);

  double averaged_tide_;
  const Relativity& relativity_;
  std::vector<std::size_t> resolved_;  ///< the places of the first stars of the pairs that are not averaged
  AveragedBodies mean_;
  RegularisedSystem system_;
  double lead_ = 0;  ///< the time by which the precession of the averaged pairs is ahead
};

}  // namespace tucana
