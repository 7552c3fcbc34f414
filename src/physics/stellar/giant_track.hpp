#pragma once

#include "physics/stellar/core_law.hpp"
#include "physics/stellar/fits.hpp"
#include "physics/stellar/structure.hpp"

// The landmarks of a star's life after the main sequence: sections 5.2 to 5.4 of Hurley, Pols & Tout (2000),
// with their abbreviations. BGB is the base of the giant branch, HeI helium ignition, HB the horizontal
// branch, BAGB the base of the asymptotic giant branch, DU the second dredge-up, and SN the supernova. Times
// are in Myr.
namespace tucana::stellar {

/// The radii of a star of mass M and luminosity L on the first and on the asymptotic giant branch.
double R_GB(const Fits& fits, double M, double L);
double R_AGB(const Fits& fits, double M, double L);
/// The least radius on a blue loop, and the luminosity there.
double R_min(const Fits& fits, double m);
double L_min(const Fits& fits, double m);
/// A star of mass M with the core c, on the zero-age horizontal branch.
double L_HB(const Fits& fits, double M, double c);
double R_HB(const Fits& fits, double M, double c);

/// All that depends only on the track mass m.
struct GiantTrack {
  GiantTrack() = default;
  GiantTrack(const Fits& fits, double track_mass);

  /// The age on the early AGB at which the carbon core has the mass c.
  double age_of_carbon_core(double c) const { return t_BAGB + (clock_BAGB - law.clock(c)) / A_He; }

  double m = 0;
  CoreLaw law;
  double A_H = 0;  ///< the rate at which the hydrogen shell adds to the core
  double clock_BGB = 0, clock_BAGB = 0;
  double t_MS = 0, t_BGB = 0, t_HeI = 0, t_BAGB = 0, t_DU = 0;
  Surface terminal;  ///< at the end of the main sequence
  double L_BGB = 0, L_HeI = 0, L_BAGB = 0;
  double c_BGB = 0, c_HeI = 0, c_BAGB = 0, c_DU = 0, c_SN = 0;
  double blue_share = 0;  ///< of core helium burning
};

}  // namespace tucana::stellar
