#pragma once

namespace tucana {

/// The post-Newtonian terms that act within subsystems.
struct Relativity {
  bool first = false, second = false;  ///< 1PN and 2PN, which turn an orbit
  bool radiation = false;              ///< 2.5PN, which shrinks it
  double light_speed = 0;

  bool any() const { return first || second || radiation; }
};

}  // namespace tucana
