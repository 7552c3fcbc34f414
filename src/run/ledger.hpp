#pragma once

#include "core/particles.hpp"
#include "integrate/integrator.hpp"

namespace tucana {

/// The conserved quantities at one time.
struct Reading {
  double time = 0;
  double kinetic = 0, potential = 0;                    ///< of the stars as a snapshot holds them
  double internal_kinetic = 0, internal_potential = 0;  ///< of the cluster, in its own frame
  double group_energy = 0;  ///< of the tight groups, which those two count as single bodies
  Vec3 momentum, angular_momentum;

  double energy() const { return kinetic + potential; }
  double internal_energy() const { return internal_kinetic + internal_potential + group_energy; }
  bool is_finite() const;
};

/// Of `stars` as `sample` has them at `time`.
Reading take_reading(const Particles& stars, const Sample& sample, double time);

/// Relative changes since the start. The energy errors have a sign.
struct Errors {
  double energy = 0, cluster_energy = 0, momentum = 0, angular_momentum = 0;
};

/// What the run started with, against which later readings are judged.
struct Ledger {
  Reading start;
  double momentum_scale = 0, angular_momentum_scale = 0;

  static Ledger open(const Particles& stars, const Reading& start);

  Errors errors(const Reading& now) const;
  /// The size of the change in the cluster's energy error, less what rounding explains.
  double jump(const Reading& before, const Reading& now) const;
};

}  // namespace tucana
