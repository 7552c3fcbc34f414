#pragma once

#include "subsystems/interrupt.hpp"

// What it takes for stars to become a subsystem, and to stay one.
namespace tucana {

/// A subsystem forms only if it would be undisturbed at this many times its size, so that it lasts a while.
constexpr double forming_margin = 1.3;

/// Whether any of the `others` is too close, or the field too uneven, for a subsystem of `margin` times the
/// size.
bool is_disturbed(const Node& node, std::span<const Placed> others, double margin,
                  const Neighbourhood& neighbourhood, const SubsystemRules& rules);

/// Whether the orbits within an averaged subsystem have stopped being stable, or its two parts would touch.
bool is_unstable(const Subsystem& subsystem);

/// Whether no orbit of a new hierarchy will bring its parts into contact, or radiate too fast to be averaged.
bool stays_clear(const Hierarchy& hierarchy, const SubsystemRules& rules);

/// Whether the outermost orbit of a new hierarchy leaves those within it safe to average.
bool can_nest(const Hierarchy& hierarchy, const SubsystemRules& rules);

/// The node for a hierarchy, or for a single star.
Node averaged_node(const Placed& whole, std::span<const Placed> others, const Neighbourhood& neighbourhood,
                   const SubsystemRules& rules);

/// The stars as a regularised subsystem, if the tides of the `others` are negligible for long enough. Adds
/// the cost of looking ahead to `pair_forces`.
std::optional<Node> regularised_node(std::vector<Member> stars, std::span<const Placed> others,
                                     const Neighbourhood& neighbourhood, const SubsystemRules& rules,
                                     double& pair_forces);

}  // namespace tucana
