#pragma once

#include <optional>

#include "core/option.hpp"
#include "core/units.hpp"
#include "pictures/view/picture.hpp"

namespace tucana::view {

enum class Colouring { mass, speed, binary, temperature };

constexpr double least_brightness = 0.001, greatest_brightness = 1000;

/// How the stars are shown at first. What is not set is chosen from the first snapshot.
struct Settings {
  Size size{1280, 800};
  std::optional<Colouring> colouring;
  double yaw = 0, pitch = 0;  ///< in degrees
  std::optional<Quantity> span;
  std::optional<std::array<Quantity, 3>> centre;  ///< unset: the camera follows the density centre
  double brightness = 1;
  bool no_labels = false;
};

/// All but `no_labels`, which is a switch.
Options options(Settings& settings);

}  // namespace tucana::view
