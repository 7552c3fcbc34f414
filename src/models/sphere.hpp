#pragma once

#include <memory>

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// A star's place in a sphere, apart from the directions of its position and velocity.
struct RadiusAndSpeed {
  double radius;
  double speed;
  double energy;  ///< per unit mass, plus a constant
};

/// An isotropic, spherical cluster, in units of its own.
class Sphere {
 public:
  virtual ~Sphere() = default;

  /// The radius that holds the given share, from 0 to 1, of the stars' mass.
  virtual double radius(double share) const = 0;
  /// The root-mean-square speed at that radius.
  virtual double rms_speed(double share) const = 0;
  virtual RadiusAndSpeed draw(Random& random) const = 0;
};

/// The settings' profile, about a central point mass that is `black_hole` times the mass of the stars.
std::unique_ptr<Sphere> make_sphere(const ModelSettings& settings, double black_hole);

}  // namespace tucana
