#pragma once

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"
#include "subsystems/tolerances.hpp"

namespace tucana {

/// The stars of a hierarchy after a direct integration.
struct DirectRun {
  std::vector<Member> stars;  ///< in the order of Hierarchy::list_stars()
  double duration = 0;
  double lost_energy = 0;  ///< that post-Newtonian terms have taken from the Newtonian energy
  double pair_forces = 0;  ///< the cost
  bool planetary = false;  ///< whether the stars were a PlanetarySystem throughout
};

enum class Stopping {
  never,
  /// As soon as two stars are on course to touch, or an orbit has changed so much that the hierarchy may be
  /// breaking up. Until then the run has the same bits as one that never stops. Its duration leaves out the
  /// step that brought the change.
  at_a_change
};

/// Follows every star of a hierarchy on its own for `duration`, with no outside tide. Throws
/// StalledSubsystem.
DirectRun integrate(const Hierarchy& hierarchy, double duration, Stopping stopping,
                    const Tolerances& tolerances, const Relativity& relativity);

}  // namespace tucana
