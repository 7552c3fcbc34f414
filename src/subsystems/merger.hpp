#pragma once

#include "subsystems/interrupt.hpp"

// Stars that touch become one, and keep their mass and momentum.
namespace tucana {

/// Whether two single stars touch, or are about to in a time that the clock need not resolve.
bool are_merging(const Node& one, const Node& other, const Neighbourhood& neighbourhood,
                 const SubsystemRules& rules);

/// Makes `merged_into` the product, at the centre of mass of the two. `others` are the bodies around them.
Merger merge(Node& merged_into, const Node& absorbed, std::span<const Placed> others,
             const Neighbourhood& neighbourhood, const SubsystemRules& rules);

}  // namespace tucana
