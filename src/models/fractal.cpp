#include "models/fractal.hpp"

#include <algorithm>

namespace tucana {
namespace {

/// Cubes of one size, each given by its centre.
struct Generation {
  std::vector<FractalPoint> cubes{FractalPoint{}};
  double half_width = 1;
};

bool in_sphere(const FractalPoint& point) { return norm(point.position) < 1; }

/// A part of `parent`. Its own motion goes as the root of its size, as in molecular clouds (Larson 1981).
FractalPoint child(const FractalPoint& parent, Vec3 offset, double half_width, Random& random) {
  return {parent.position + offset, parent.velocity + std::sqrt(half_width) * random.normal_vector()};
}

/// Cuts each cube in eight, and keeps each part with the chance `survival`.
Generation divide(const Generation& parents, double survival, Random& random) {
  const double h = parents.half_width / 2;
  const double jitter = 0.3 * (1 - survival) * h;  // hides the grid, which shows wherever cubes are missing
  Generation children{{}, h};
  for (const FractalPoint& parent : parents.cubes) {
    for (int corner = 0; corner < 8; ++corner) {
      if (random.uniform() > survival) continue;
      const Vec3 octant{corner & 1 ? h : -h, corner & 2 ? h : -h, corner & 4 ? h : -h};
      const FractalPoint cube = child(parent, octant + jitter * random.normal_vector(), h, random);
      if (norm(cube.position) < 1 + std::numbers::sqrt3 * h) children.cubes.push_back(cube);
    }
  }
  return children;
}

}  // namespace

std::vector<FractalPoint> fractal_points(std::size_t count, double dimension, Random& random) {
  constexpr std::size_t points_per_cube = 4;  // at most, on average
  Generation last;
  while (points_per_cube * std::ranges::count_if(last.cubes, in_sphere) < count) {
    last = divide(last, std::exp2(dimension - 3), random);
    if (last.cubes.empty()) last = Generation{};
  }

  std::vector<FractalPoint> points;
  points.reserve(count);
  const auto across = [&] { return last.half_width * (2 * random.uniform() - 1); };
  while (points.size() < count) {
    const FractalPoint& cube = last.cubes[random.index(last.cubes.size())];
    const FractalPoint point = child(cube, {across(), across(), across()}, last.half_width / 2, random);
    if (in_sphere(point)) points.push_back(point);
  }
  return points;
}

}  // namespace tucana
