// Hierarchies in any orientation and at any phase, for tests without a device. G = 1.
#pragma once

#include <gtest/gtest.h>

#include "core/random.hpp"
#include "subsystems/hierarchy.hpp"
#include "support/multiples.hpp"

namespace tucana::test {

inline Hierarchy star(int row, double mass) { return {.star = row, .mass = mass}; }

inline Hierarchy joined(const Hierarchy& first, const Hierarchy& second, Separation state) {
  return join({&first}, {&second, state.r, state.v}, {}).value();
}

class RandomOrbits : public testing::Test {
 protected:
  /// Any rotation.
  auto random_turn() {
    const Vec3 x = random.direction(), across = cross(x, random.direction()), y = across / norm(across);
    return [x, y](Relative state) {
      const auto turn = [&](Vec3 u) { return u.x * x + u.y * y + u.z * cross(x, y); };
      return Separation{turn(state.r), turn(state.v)};
    };
  }

  Separation anywhere_on(const Kepler& orbit) {
    return random_turn()(orbit.at(orbit.period() * random.uniform()));
  }

  Random random{1, Random::Stream::binaries};
};

}  // namespace tucana::test
