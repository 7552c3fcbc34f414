#pragma once

#include "physics/stellar/core_law.hpp"
#include "physics/stellar/structure.hpp"

// Stars without hydrogen: section 6.1 of Hurley, Pols & Tout (2000). A star has the track mass m and the
// present mass M, and times are in Myr.
namespace tucana::stellar {

double helium_lifetime(double m);
/// After the share u of that lifetime.
Surface helium_main_sequence_surface(double m, double u);
Structure on_helium_main_sequence(double m, double t);

/// The track of a helium star after its main sequence.
struct HeliumGiantTrack {
  explicit HeliumGiantTrack(double track_mass);

  /// The radius is the lesser of that in the gap and that on the Hayashi track.
  double gap_radius(double M, double L) const;
  static double hayashi_radius(double L) { return 0.08 * pow(L, 0.75); }
  /// The age at which the carbon core has the mass c.
  double age_of_core(double c) const;
  Structure at(double M, double t, double Z) const;

  double m;
  CoreLaw law;
  double t_HeMS;
  double L_THe;       ///< at the end of the main sequence
  double first_core;  ///< then
};

}  // namespace tucana::stellar
