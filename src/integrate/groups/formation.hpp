#pragma once

#include "integrate/groups/review.hpp"

// What it takes for stars to become a group, and to stay one.
namespace tucana {

/// A group forms only if it would be undisturbed at this many times its size, so that it lasts a while.
constexpr double forming_margin = 1.3;

/// Whether any of the `others` is too close, or the field too uneven, for a group of `margin` times the size.
bool is_disturbed(const Actor& actor, std::span<const Placed> others, double margin, const Scene& scene,
                  const GroupRules& rules);

/// Whether the orbits within an averaged group have stopped being stable, or its two parts would touch.
bool is_unstable(const Group& group);

/// Whether no orbit of a new hierarchy will bring its parts into contact, or radiate too fast to be averaged.
bool stays_clear(const Hierarchy& hierarchy, const GroupRules& rules);

/// Whether the outermost orbit of a new hierarchy leaves those within it safe to average.
bool can_nest(const Hierarchy& hierarchy, const GroupRules& rules);

/// The actor for a hierarchy, or for a single star.
Actor averaged_actor(const Placed& whole, std::span<const Placed> others, const Scene& scene,
                     const GroupRules& rules);

/// The stars as a regularised group, if the tides of the `others` are negligible for long enough. Adds the
/// cost of looking ahead to `pair_forces`.
std::optional<Actor> regularised_actor(std::vector<Member> stars, std::span<const Placed> others,
                                       const Scene& scene, const GroupRules& rules, double& pair_forces);

}  // namespace tucana
