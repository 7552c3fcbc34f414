#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/body.hpp"
#include "core/units.hpp"
#include "shared/field.h"

namespace tucana {

/// A fixed gravitational field around the origin: a sum of components, with G folded into their masses.
class Field {
 public:
  Field() = default;

  /// The sum of the fields on the lines of `text`, each NAME[:key=value,...], or `none`. Throws InputError.
  static Field parse(std::string_view text, const Units& units);

  bool empty() const { return components_.empty(); }
  std::span<const shared::FieldComponent> components() const { return components_; }
  /// As it was typed, on one line.
  const std::string& description() const { return description_; }
  /// Otherwise it is symmetric only about the z axis.
  bool is_spherical() const;
  /// The same field where these are the units of length and time. A logarithmic potential changes its zero.
  Field scaled(double length_unit, double time_unit) const;

  Vec3 acceleration(Vec3 x) const;
  /// With jerk and snap, for a body with velocity v and total acceleration a.
  shared::FieldForce force(Vec3 x, Vec3 v, Vec3 a) const;
  double potential(Vec3 x) const;
  /// The energy that takes a unit of mass from x to infinity; infinite in a logarithmic field.
  double depth(Vec3 x) const;
  /// The stars' potential energy in it.
  double energy(std::span<const double> mass, std::span<const Vec3> position) const;

  /// King's (1962) radius [GM / (Omega^2 - d^2 Phi / dr^2)]^(1/3) of a cluster whose mass includes G, with
  /// its present angular speed Omega about the origin. Infinite where the tide does not pull it apart.
  double tidal_radius(const Body& cluster) const;

 private:
  std::vector<shared::FieldComponent> components_;
  std::string description_;
};

}  // namespace tucana
