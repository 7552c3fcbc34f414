#pragma once

#include <span>

#include "core/vec3.hpp"

namespace tucana {

/// A single star, or a group of stars at its centre of mass.
struct Body {
  double mass = 0;
  Vec3 position, velocity;
};

/// All of them as one.
inline Body centre_of_mass(std::span<const Body> bodies) {
  if (bodies.empty()) return {};
  const Body& origin = bodies.front();
  Body sum;
  for (const Body& body : bodies) {
    sum.mass += body.mass;
    sum.position += body.mass * (body.position - origin.position);
    sum.velocity += body.mass * (body.velocity - origin.velocity);
  }
  return {sum.mass, origin.position + sum.position / sum.mass, origin.velocity + sum.velocity / sum.mass};
}

}  // namespace tucana
