#include "core/kepler.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tucana {

// Newton's method comes down to the root from any start beyond it, since the left side is convex there.
double eccentric_anomaly(double M, double e) {
  const double size = std::abs(M);
  double E = std::min({size + e, std::cbrt(12 * size), std::numbers::pi});
  for (int tries = 0; tries < 100; ++tries) {
    const double next = E - (E - e * std::sin(E) - size) / (1 - e * std::cos(E));
    if (!(next < E && next > 0)) break;
    E = next;
  }
  return std::copysign(E, M);
}

}  // namespace tucana
