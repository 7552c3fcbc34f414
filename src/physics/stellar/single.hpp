#pragma once

#include "physics/stellar/history.hpp"
#include "physics/stellar/prescriptions.hpp"
#include "physics/stellar/star.hpp"

namespace tucana::stellar {

/// A star that evolves alone.
struct Single {
  Star star;
  double time = 0;         ///< its clock, in years
  Vec3 kick;               ///< the velocity that it has gained
  double sudden_loss = 0;  ///< the mass that it has lost in an explosion

  /// The length of its next step.
  double next_step() const;
  /// Takes that step, but no further than `end`.
  void step(double end, const Prescriptions& prescriptions, History& history);
  void evolve_to(double end, const Prescriptions& prescriptions, History& history);
};

}  // namespace tucana::stellar
