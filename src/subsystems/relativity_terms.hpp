#pragma once

#include "shared/post_newtonian_terms.h"

namespace tucana {

/// The post-Newtonian terms that act between any two stars.
struct Relativity {
  bool first = false, second = false;  ///< 1PN and 2PN, which turn an orbit
  bool radiation = false;              ///< 2.5PN, which shrinks it
  double light_speed = 0;
  bool disruptions =
      false;  ///< whether black holes tear stars apart; this needs no term, only the speed of light

  bool any() const { return first || second || radiation; }
  shared::PostNewtonian weights() const {
    return {any() || disruptions ? 1 / light_speed : 0, first ? 1.0 : 0.0, second ? 1.0 : 0.0,
            radiation ? 1.0 : 0.0};
  }
};

}  // namespace tucana
