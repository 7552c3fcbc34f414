#include "physics/stellar/black_hole_merger.hpp"

#include <utility>

#include "core/random.hpp"
#include "physics/stellar/maths.hpp"

namespace tucana::stellar {
namespace {

/// The innermost stable circular orbit about a hole of spin a (Bardeen, Press & Teukolsky 1972).
struct InnermostOrbit {
  double E, L;
};

InnermostOrbit innermost_orbit(double spin) {
  const double a = clamp(spin, -1.0, 1.0);
  const double Z1 = 1 + cbrt(1 - a * a) * (cbrt(1 + a) + cbrt(1 - a)), Z2 = sqrt(3 * a * a + Z1 * Z1);
  const double r = 3 + Z2 - std::copysign(sqrt(max(0.0, (3 - Z1) * (3 + Z1 + 2 * Z2))), a);
  return {sqrt(1 - 2 / (3 * r)), 2 * (1 + 2 * sqrt(3 * r - 2)) / sqrt(27.0)};
}

double in_plane(Vec3 v) { return std::hypot(v.x, v.y); }

}  // namespace

MergerFit merger_fit(double q, Vec3 chi1, Vec3 chi2) {
  const double eta = q / square(1 + q), eta2 = eta * eta;
  const Vec3 chi = (chi1 + q * q * chi2) / square(1 + q), Delta = (chi1 - q * chi2) / (1 + q);

  // Barausse, Morozova & Rezzolla (2012).
  const double E = innermost_orbit(chi.z).E;
  const double radiated = eta * (1 - E) + 4 * eta2 * (0.19308 + 0.27312 * chi.z * (chi.z + 1) + E - 1);

  // Hofmann, Barausse & Rezzolla (2016).
  const double a = chi.z + 0.41616 * eta * (chi1.z + chi2.z);
  const InnermostOrbit last = innermost_orbit(a);
  const double ell = abs(last.L - 2 * chi.z * (last.E - 1) - eta * (3.82116 + 1.2019 * a + 1.20764 * a * a) +
                         eta2 * (3.79245 + 1.18385 * a + 4.90494 * a * a));

  // The fits that Gerosa & Kesden (2016) collect.
  const double by_masses = 12000 * eta2 * (1 - 0.93 * eta) * (1 - q) / (1 + q),
               by_spins = 6900 * eta2 * Delta.z;
  const double between = 145 * pi / 180;
  const double hang_up = 3677.76 + chi.z * (4962.42 + chi.z * (7169.8 + chi.z * 12052.16));
  return {
      .mass_share = 1 - radiated,
      .spin = min(1.0, norm(chi + Vec3{0, 0, eta * ell})),
      .recoil_in_plane = std::hypot(by_masses + by_spins * std::cos(between), by_spins * std::sin(between)),
      .recoil_along =
          abs(16 * eta2 * (in_plane(Delta) * hang_up + in_plane(chi) * Delta.z * (2280 + 9924 * chi.z)))};
}

MergedHole merge_black_holes(BlackHole one, BlackHole other, Vec3 axis, std::uint64_t seed) {
  if (std::pair(one.mass, other.id) < std::pair(other.mass, one.id)) std::swap(one, other);
  Random random = Random::of_stars(seed, one.id, other.id);
  const Vec3 chi1 = one.spin * random.direction(), chi2 = other.spin * random.direction();
  const MergerFit fit = merger_fit(other.mass / one.mass, chi1, chi2);
  const Vec3 sideways = cross(axis, random.direction());
  const Vec3 recoil =
      fit.recoil_in_plane / norm(sideways) * sideways + fit.recoil_along * std::cos(random.angle()) * axis;
  return {fit.mass_share * (one.mass + other.mass), fit.spin, km_per_s * recoil};
}

}  // namespace tucana::stellar
