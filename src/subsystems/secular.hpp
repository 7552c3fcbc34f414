#pragma once

#include "subsystems/hierarchy.hpp"
#include "subsystems/relativity_terms.hpp"

namespace tucana {

/// Moves every orbit on by `duration`, and lets nested orbits exchange angular momentum (Kozai-Lidov cycles)
/// at quadrupole order, averaged over both orbits. The exchange is slowed down so that it spans at most
/// `most_time_scales` of its own time scales: it then keeps its range, but not its phase.
void evolve(Hierarchy& hierarchy, double duration, double most_time_scales,
            const Relativity& relativity = {});

/// Each of its orbits as a pair of its own, at the greatest eccentricity that those cycles give it.
std::vector<Hierarchy> at_most_eccentric(Hierarchy hierarchy, const Relativity& relativity);

/// Gives the outermost orbit what outside tides have done to it: they took its ellipse from `before` to
/// `after`. The orbits within turn with it.
void apply_tides(Hierarchy& hierarchy, shared::Ellipse before, shared::Ellipse after,
                 const Relativity& relativity = {});

}  // namespace tucana
