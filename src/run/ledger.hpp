#pragma once

#include "core/field.hpp"
#include "core/star_table.hpp"
#include "engine/engine.hpp"

namespace tucana {

/// What stars have taken with them.
struct Escaped {
  std::uint64_t stars = 0;
  double energy = 0, internal_energy = 0;
  Vec3 momentum, angular_momentum;
};

/// The conserved quantities at one time.
struct Reading {
  double time = 0;
  double kinetic = 0, potential = 0;                    ///< of the stars as a snapshot holds them
  double internal_kinetic = 0, internal_potential = 0;  ///< of the cluster, in its own frame
  double subsystem_energy = 0;  ///< of the tight groups, which those two count as single bodies
  Vec3 momentum, angular_momentum;
  double field_energy = 0;  ///< the stars' potential energy in the external field

  // Since the start.
  std::uint64_t stars_lost = 0;  ///< to escapes and mergers
  Escaped escaped;
  double tidal_energy = 0, dissipated_energy = 0;  ///< as in a Sample
  Vec3 dissipated_angular_momentum;
  double most_tidal_energy = 0;  ///< in size, now or at any check

  std::uint64_t mergers() const { return stars_lost - escaped.stars; }
  /// Of the stars that are there.
  double energy() const { return kinetic + potential + field_energy; }
  /// With all that physics has taken away, so that it is conserved.
  double booked_energy() const { return energy() + dissipated_energy + escaped.energy; }
  /// Likewise for the cluster in its own frame.
  double booked_internal_energy() const {
    return internal_kinetic + internal_potential + subsystem_energy + tidal_energy + dissipated_energy +
           escaped.internal_energy;
  }
  bool is_finite() const;
  /// Books what has been lost since `before`, a reading of the same time, as taken by escapers.
  void book_escape(const Reading& before);
};

/// Of `stars` as `sample` has them at `time`. `marked` is the reading at the last check, whose accounts go
/// on.
Reading take_reading(const StarTable& stars, const Field& field, const Sample& sample, double time,
                     const Reading& marked);

/// Relative changes since the start. The energy errors have a sign.
struct Errors {
  double energy = 0, cluster_energy = 0;
  double momentum = 0;  ///< no error in a field, which does not conserve it
  double angular_momentum = 0;
};

/// What the run started with, against which later readings are judged.
struct Ledger {
  Reading start;
  double momentum_scale = 0, angular_momentum_scale = 0;
  bool axial = false;  ///< the field conserves only the angular momentum about the z axis

  static Ledger open(const StarTable& stars, const Field& field, const Reading& start);

  Errors errors(const Reading& now) const;
  /// The size of the change in the cluster's energy error, less what rounding explains.
  double jump(const Reading& before, const Reading& now) const;
};

}  // namespace tucana
