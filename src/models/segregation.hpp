#pragma once

#include <vector>

#include "core/random.hpp"

namespace tucana {

/// The indices of `mass` in the order in which they fill a cluster from the inside: at random for `degree`
/// 0, and heaviest first for 1. In between it follows the parameter S of Küpper et al. (2011).
std::vector<std::size_t> segregated_order(const std::vector<double>& mass, double degree, Random& random);

}  // namespace tucana
