#pragma once

#include "physics/stellar/orbit.hpp"
#include "physics/stellar/star.hpp"
#include "physics/stellar/wind.hpp"

namespace tucana::stellar {

/// The equilibrium tide that a partner raises on a star (Hut 1981), with the friction of section 2.3 of
/// Hurley, Tout & Pols (2002). It works against the braking of the star's spin, so the two are followed
/// together.
class Tide {
 public:
  /// The star reaches to R, which is less than its radius if it overflows, and loses `wind` in a year.
  Tide(const Star& star, double R, double wind, double partner_mass, const KeplerOrbit& orbit);

  /// A step in which an orbit with the angular momentum J changes little.
  double longest_step(double J) const;

  struct Effect {
    double spin = 0;        ///< the star's, afterwards
    double from_orbit = 0;  ///< the angular momentum that the orbit has given it
    double factor_of_e = 1;
  };
  Effect over(double dt) const;

 private:
  /// The share by which e grows in a year while the star turns at Omega.
  double growth_of_e(double Omega) const;
  /// Whether the tide holds the spin against the braking.
  bool is_locked() const { return locking_ > braking_.at(Omega_eq_); }

  double e_;
  double I_ = 0, Omega_ = 0;
  Braking braking_;
  double Omega_eq_ = 0, locking_ = 0;  ///< the tide draws Omega to Omega_eq at the rate `locking_`
  double damping_of_e_ = 0;            ///< in a star that does not turn
  double Omega_pumping_ = 1;           ///< a star that turns faster makes e grow
};

}  // namespace tucana::stellar
