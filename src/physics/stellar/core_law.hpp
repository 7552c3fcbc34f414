#pragma once

#include "physics/stellar/maths.hpp"

namespace tucana::stellar {

/// The rates at which burning shells add to a core, in Msun / (Lsun Myr): helium alone, and with hydrogen.
constexpr double A_He = 8e-5, A_HHe = 1.27e-5;

/// A burning shell on a core of mass c shines with L = min(D c^p, B c^q), and the core grows as dc/dt = A L
/// (section 5.2 of Hurley, Pols & Tout 2000). The "clock" of a core is the integral of dc / L from there on,
/// so it falls at the steady rate A.
class CoreLaw {
 public:
  CoreLaw() = default;
  CoreLaw(double B, double D, double p, double q)
      : B_(B), D_(D), p_(p), q_(q), c_x_(pow(B / D, 1 / (p - q))), clock_x_(lower_clock(c_x_)) {}

  double luminosity(double c) const { return c <= c_x_ ? D_ * pow(c, p_) : B_ * pow(c, q_); }
  double core_of(double L) const { return max(pow(L / D_, 1 / p_), pow(L / B_, 1 / q_)); }

  double clock(double c) const {
    return c <= c_x_ ? lower_clock(c) : clock_x_ - (pow(c_x_, 1 - q_) - pow(c, 1 - q_)) / ((q_ - 1) * B_);
  }
  double core_at(double clock) const {
    if (clock >= clock_x_) return pow((p_ - 1) * D_ * clock, 1 / (1 - p_));
    return pow(max(1e-12, pow(c_x_, 1 - q_) - (q_ - 1) * B_ * (clock_x_ - clock)), 1 / (1 - q_));
  }

  /// The clock as the branch D c^p alone would have it. The fits start each phase by this one.
  double lower_clock(double c) const { return pow(c, 1 - p_) / ((p_ - 1) * D_); }
  double starting_clock(double L) const { return lower_clock(pow(L / D_, 1 / p_)); }

 private:
  double B_ = 0, D_ = 0, p_ = 0, q_ = 0;
  double c_x_ = 0, clock_x_ = 0;  ///< where the two branches cross
};

}  // namespace tucana::stellar
