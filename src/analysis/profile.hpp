#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/body.hpp"

namespace tucana {

struct ProfileSettings {
  /// The most bins. They are narrow in the centre and the outskirts, but hold at least ten bodies each.
  std::size_t bins = 24;
  std::vector<double> edges;          ///< rising radii; if there are any, they replace `bins`
  std::optional<Vec3> line_of_sight;  ///< a unit vector; it turns shells into rings on the sky

  /// The position relative to the centre, and for rings projected on the sky.
  Vec3 offset(Vec3 position, Vec3 centre) const {
    const Vec3 r = position - centre, axis = line_of_sight.value_or(Vec3{});
    return r - dot(r, axis) * axis;
  }
};

/// The mass-weighted motions of the bodies of one bin, in their own frame. Dispersions are per axis.
struct Motions {
  double mean_radial = 0;
  double sigma_radial = 0, sigma_tangential = 0;
  double sigma_line_of_sight = 0;  ///< only for rings

  /// Binney's beta.
  double anisotropy() const {
    return 1 - sigma_tangential * sigma_tangential / (sigma_radial * sigma_radial);
  }
};

/// A spherical shell, or a ring on the sky.
struct Bin {
  double inner = 0, outer = 0;
  double radius = 0;  ///< the mass-weighted mean; halfway if the bin is empty
  std::size_t count = 0;
  double mass = 0, enclosed_mass = 0;
  double density = 0;              ///< per volume, or for rings per area
  double density_error = 0;        ///< from the shot noise of the masses
  std::optional<Motions> motions;  ///< of two bodies or more
};

std::vector<Bin> radial_profile(std::span<const Body> bodies, Vec3 centre,
                                const ProfileSettings& settings = {});

}  // namespace tucana
