#pragma once

#include "subsystems/averaged_pair.hpp"
#include "subsystems/relativity_terms.hpp"

// When a pair among a few other bodies may be averaged over its orbit, and how it turns into one body and
// back. G = 1.
namespace tucana {

/// How near other bodies may come to an averaged pair.
class Clearance {
 public:
  /// `strongest` is Tolerances::averaged_tide.
  Clearance(const Hierarchy& pair, double strongest, const Relativity& relativity);

  /// A pair is averaged once all bodies are the first multiple of their least distance away, and resolved
  /// once any is within the second.
  static constexpr double to_average = 1.3, to_resolve = 1.15;

  /// No least distance is below this. The multipoles that are left out are then a thousandth of the tide.
  static constexpr double least_apocentres = 10;

  /// It is infinite if the pair cannot be averaged at all.
  double least_distance(double other_mass) const;
  /// How long the pair may stay averaged while another body is at `other`.
  double time_left(double other_mass, Separation other) const;

 private:
  const Hierarchy& pair_;
  double spare_j_;    ///< by how much j may fall before the two stars come too close
  double strongest_;  ///< the greatest gamma
};

/// Bodies, some of which are averaged pairs. Turning a pair into one body or back keeps their energy.
struct AveragedBodies {
  std::vector<Member> bodies;
  std::vector<AveragedPair> pairs;  ///< in order of their places
  double lost_energy = 0;           ///< that post-Newtonian terms have taken from the Newtonian energy

  /// Makes one body of the bound stars at `place` and after it, which come after all other pairs.
  void average(std::size_t place, const Relativity& relativity);
  /// Undoes that for the last pair.
  void resolve_last(const Relativity& relativity);
  double energy() const;
};

}  // namespace tucana
