#pragma once

#include "subsystems/hierarchy.hpp"

namespace tucana {

/// A tight pair that is averaged over its own orbit, among bodies that are followed along theirs. It is one
/// of those bodies, with mean multipoles up to the hexadecapole (Hamers & Portegies Zwart 2016). G = 1.
struct AveragedPair {
  std::size_t place = 0;  ///< among the bodies
  Hierarchy pair;         ///< its orbit has the mean elements
};

/// The mean potential of a pair in the tide of a unit mass, over the pair's reduced mass, and its gradients.
template <class Vector>
struct MeanPotential {
  decltype(Vector::x) value;
  Vector along_e, along_j, along_R;
};

/// The size of an orbit, and the factors of its multipoles.
class Multipoles {
 public:
  Multipoles() = default;
  explicit Multipoles(const Hierarchy& pair)
      : a_(pair.orbit.a),
        octupole_(5.0 / 16 * (pair.parts[1].mass - pair.parts[0].mass) / pair.mass),
        hexadecapole_(3.0 / 64 * (1 - 3 * pair.reduced_mass() / pair.mass)) {}

  /// For a mass in the unit direction n from the pair, at the distance R.
  template <class Vector>
  MeanPotential<Vector> potential(const Vector& e, const Vector& j, const Vector& n,
                                  const auto& inverse_R) const {
    const auto s = dot(e, e), x = dot(e, n), y = dot(j, n), x2 = x * x, y2 = y * y, alpha = a_ * inverse_R;
    const auto k = -inverse_R * alpha * alpha;
    const auto k2 = 0.25 * k, k3 = octupole_ * k * alpha, k4 = hexadecapole_ * k * alpha * alpha;
    const auto phi2 = k2 * (1 - 6 * s + 15 * x2 - 3 * y2);
    const auto phi3 = k3 * x * (3 - 24 * s + 35 * x2 - 15 * y2);
    const auto phi4 = k4 * (3 - s * (20 - 80 * s) + x2 * (70 - 700 * s + 735 * x2 - 490 * y2) -
                            y2 * (30 - 100 * s - 35 * y2));
    const auto phi_s = -6 * k2 - 24 * k3 * x - k4 * (20 - 160 * s + 700 * x2 - 100 * y2);
    const auto phi_x = 30 * k2 * x + k3 * (3 - 24 * s + 105 * x2 - 15 * y2) +
                       k4 * x * (140 - 1400 * s + 2940 * x2 - 980 * y2);
    const auto phi_y = -y * (6 * k2 + 30 * k3 * x + k4 * (60 - 200 * s + 980 * x2 - 140 * y2));
    const auto radial = 3 * phi2 + 4 * phi3 + 5 * phi4 + x * phi_x + y * phi_y;
    return {phi2 + phi3 + phi4, 2 * phi_s * e + phi_x * n, phi_y * n,
            inverse_R * (phi_x * e + phi_y * j - radial * n)};
  }

 private:
  double a_, octupole_, hexadecapole_;
};

/// The mean energy of the `pairs` in the tides of the other `bodies`.
double tidal_energy(std::span<const AveragedPair> pairs, std::span<const Member> bodies);

}  // namespace tucana
