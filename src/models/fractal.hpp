#pragma once

#include <vector>

#include "core/random.hpp"

namespace tucana {

struct FractalPoint {
  Vec3 position;  ///< within the unit sphere
  Vec3 velocity;  ///< of order 1, and similar for neighbours
};

/// A box fractal after Goodwin & Whitworth (2004), in random order. Dimension 3 fills the sphere evenly.
std::vector<FractalPoint> fractal_points(std::size_t count, double dimension, Random& random);

}  // namespace tucana
