#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// A star's place in a sphere, apart from the directions of its position and velocity.
struct RadiusAndSpeed {
  double radius;
  double speed;
  double energy;  ///< per unit mass, plus a constant
  /// The cosine of the angle between the velocity and the radius; nothing if every direction is as likely.
  std::optional<double> radial_share;
};

/// A spherical cluster, in units of its own.
class Sphere {
 public:
  virtual ~Sphere() = default;

  /// The radius that holds the given share, from 0 to 1, of the stars' mass.
  virtual double radius(double share) const = 0;
  virtual RadiusAndSpeed draw(Random& random) const = 0;
};

/// A sphere whose stars all follow one distribution, whatever their masses.
class ProfileSphere : public Sphere {
 public:
  /// The root-mean-square speed at the radius that holds this share of the mass, if the sphere is isotropic.
  virtual double rms_speed(double share) const = 0;
};

/// Another population with the same profile, whose gravity a sphere's stars feel too.
struct OtherPopulation {
  double mass, size;  ///< over those of the sphere
};

/// The settings' profile, about a central point mass that is `black_hole` times the mass of the stars.
/// It is the isotropic one for a king model, whose anisotropy is in lowered_isothermal.hpp.
std::unique_ptr<ProfileSphere> make_sphere(const ModelSettings& settings, double black_hole,
                                           const std::vector<OtherPopulation>& others = {});

}  // namespace tucana
