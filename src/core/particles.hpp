#pragma once

#include <cstdint>
#include <vector>

#include "core/units.hpp"
#include "core/vec3.hpp"

namespace tucana {

/// Stars at one time. Every vector has one entry per star.
struct Particles {
  double time = 0;
  Units units;
  std::vector<std::uint64_t> id;
  std::vector<double> mass;
  std::vector<Vec3> position;
  std::vector<Vec3> velocity;

  std::size_t size() const { return mass.size(); }

  /// Appends a star, with its row number as its ID.
  void add(double m, Vec3 x, Vec3 v) {
    id.push_back(size() + 1);
    mass.push_back(m);
    position.push_back(x);
    velocity.push_back(v);
  }
};

}  // namespace tucana
