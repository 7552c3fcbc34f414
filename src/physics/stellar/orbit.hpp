#pragma once

#include <optional>

#include "physics/stellar/maths.hpp"

namespace tucana::stellar {

/// A position and a velocity.
struct Motion {
  Vec3 r, v;
};

/// The bound orbit of one star about another. Slow changes alter a and e, and keep its plane, apse and phase.
struct KeplerOrbit {
  double a = 0, e = 0;
  double mean_anomaly = 0;
  Vec3 apse{1, 0, 0}, axis{0, 0, 1};  ///< unit vectors

  /// Nothing if stars of the total mass M with this relative motion are not bound, or fall straight at each
  /// other.
  static std::optional<KeplerOrbit> through(const Motion& relative, double M);
  Motion motion(double M) const;

  double pericentre() const { return a * (1 - e); }
  double mean_motion(double M) const { return sqrt(G * M / cube(a)); }
  double period(double M) const { return 2 * pi / mean_motion(M); }
  double angular_momentum(double m1, double m2) const {
    return m1 * m2 * sqrt(G * a * (1 - e * e) / (m1 + m2));
  }
  /// Changes a to suit.
  void set_angular_momentum(double J, double m1, double m2) {
    a = square(J / (m1 * m2)) * (m1 + m2) / (G * (1 - e * e));
  }
};

/// The radius of a Roche lobe over the separation, where q is the star's mass over its partner's (Eggleton
/// 1983).
inline double roche_lobe(double q) {
  const double x = cbrt(q);
  return 0.49 * x * x / (0.6 * x * x + std::log1p(x));
}

}  // namespace tucana::stellar
