#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace tucana {

/// The rows as the leaves of a k-d tree, so that neighbours in the list are neighbours in space. Work that
/// goes through a large cluster in this order finds its data in the cache. The sequence of the points does
/// not depend on the one that they came in.
/// The rows are halved again and again, the first half being the smaller, until a run has at most
/// `longest_run`.
std::vector<std::size_t> rows_by_place(std::span<const Vec3> points, std::size_t longest_run = 1);

}  // namespace tucana
