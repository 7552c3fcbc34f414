#pragma once

#include <vector>

#include "core/vec3.hpp"

namespace tucana {

/// For each star, a radius that holds about `wanted` others if the cluster is a smooth sphere.
std::vector<double> guess_neighbour_radii(const std::vector<Vec3>& positions, int wanted);

}  // namespace tucana
