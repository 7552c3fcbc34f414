#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <field.h>
#include "core/body.hpp"
#include "core/units.hpp"

namespace tucana {

/// A fixed gravitational field around the origin: a sum of components, with G folded into their masses.
class Field {
 public:
  Field() = default;

  /// The sum of the fields on the lines of `text`, each NAME[:key=value,...]. Throws InputError.
  static Field parse(std::string_view text, const Units& units);

  bool empty() const { return components_.empty(); }
  std::span<const shared::FieldComponent> components() const { return components_; }
  /// The same field where these are the units of length and time. A logarithmic potential changes its zero.
  Field scaled(double length_unit, double time_unit) const;

  Vec3 acceleration(Vec3 x) const;
  /// With jerk and snap, for a body with velocity v and total acceleration a.
  shared::FieldForce force(Vec3 x, Vec3 v, Vec3 a) const;
  double potential(Vec3 x) const;

  /// King's (1962) radius [GM / (Omega^2 - d^2 Phi / dr^2)]^(1/3) of a cluster whose mass includes G, with
  /// its present angular speed Omega about the origin. Infinite where the tide does not pull it apart.
  double tidal_radius(const Body& cluster) const;

 private:
  std::vector<shared::FieldComponent> components_;
};

}  // namespace tucana
