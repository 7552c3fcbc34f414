#pragma once

#include <algorithm>
#include <optional>

#include "shared/subsystem_record.h"

namespace tucana {

/// A unit vector, turned by `angle` about a unit `normal` to it.
inline Vec3 turned(Vec3 axis, Vec3 normal, double angle) {
  const Vec3 result = std::cos(angle) * axis + std::sin(angle) * cross(normal, axis);
  return result / norm(result);
}

/// The point mass that pulls as hard at r as a softened one does.
inline double softened_mass(double mass, Vec3 r, double softening2) {
  return mass * cube(std::sqrt(dot(r, r) / (dot(r, r) + softening2)));
}

/// The acceleration towards a unit mass at r.
inline Vec3 unit_pull(Vec3 r) { return r / cube(norm(r)); }

/// |j| of an orbit whose pericentre is this share of its semi-major axis, or of a circle if that is over 1.
inline double j_at_pericentre(double share) {
  const double gap = std::min(share, 1.0);
  return std::sqrt(gap * (2 - gap));
}

using shared::Separation;

/// A bound Kepler orbit of any eccentricity from 0 to 1. `mass` is that of both bodies, and G = 1.
struct Orbit {
  double mass = 0;
  double a = 0;
  shared::Ellipse ellipse{};
  Vec3 axis;           ///< the unit vector to the pericentre, which a circle has too
  double anomaly = 0;  ///< the mean one

  /// Nothing if the bodies are not bound.
  static std::optional<Orbit> through(Separation state, double mass);

  Separation separation() const;
  double eccentricity() const { return norm(ellipse.e); }
  double pericentre() const { return a * dot(ellipse.j, ellipse.j) / (1 + eccentricity()); }
  double apocentre() const { return a * (1 + eccentricity()); }
  double mean_motion() const { return std::sqrt(mass / (a * a * a)); }
  double period() const;

  void advance(double duration);
  /// Turns the pericentre within the plane, which a radial orbit lacks.
  void precess(double angle);
  /// Takes a new shape, and keeps the mean longitude.
  void reshape(shared::Ellipse next);
};

}  // namespace tucana
