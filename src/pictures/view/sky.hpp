#pragma once

#include <memory>

#include "pictures/view/moment.hpp"
#include "pictures/view/settings.hpp"

namespace tucana::view {

/// Measured once, on the first snapshot, so that a colour or a size means the same all through a run.
struct Scales {
  double typical_radius = 1;  ///< the median distance from the centre
  double span = 1;            ///< shows the system well
  double top_speed = 1;       ///< of the palette
  double crossing_time = 1;
  double least_mass = 0, mean_mass = 0, greatest_mass = 0;  ///< of the stars that have any
  bool has_starlight = false;  ///< whether the stars have temperatures and luminosities

  Colouring natural_colouring() const {
    if (has_starlight) return Colouring::temperature;
    return greatest_mass > least_mass ? Colouring::mass : Colouring::speed;
  }
};

/// A moment made ready to paint.
struct Sky {
  std::shared_ptr<const Moment> moment;
  Scales scales;
  Colouring colouring = Colouring::mass;
  Vec3 centre, centre_velocity;  ///< the density centre, or a few stars' centre of mass
  std::size_t paired_stars = 0;  ///< only counted for Colouring::binary
  /// About `centre` and in units of the typical radius, so that floats serve however far away the stars are.
  std::vector<Sprite> sprites;
};

/// Chooses what is not given. Slow for many stars, and safe on any thread.
Sky make_sky(std::shared_ptr<const Moment> moment, const std::optional<Scales>& scales,
             std::optional<Colouring> colouring);

/// Clamped to a range that a shader can work with.
Triple as_triple(Vec3 vector);

}  // namespace tucana::view
