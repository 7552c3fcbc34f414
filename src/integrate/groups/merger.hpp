#pragma once

#include "integrate/groups/review.hpp"

// Stars that touch become one, and keep their mass and momentum.
namespace tucana {

/// Whether two single stars touch, or are about to in a time that the clock need not resolve.
bool are_merging(const Actor& one, const Actor& other, const Scene& scene, const GroupRules& rules);

/// Makes `heir` the product, at the centre of mass of the two. `others` are the bodies around them.
Merger merge(Actor& heir, const Actor& absorbed, std::span<const Placed> others, const Scene& scene,
             const GroupRules& rules);

}  // namespace tucana
