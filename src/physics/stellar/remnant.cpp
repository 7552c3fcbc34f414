#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {
namespace {

constexpr double neutron_star_radius = 1.4e-5;

}  // namespace

Surface white_dwarf_surface(Type type, double M, double t, double Z) {
  const double A = type == Type::helium_white_dwarf ? 4 : 16;  // the nuclei's mass number
  const double cooling =
      t < 9000 ? pow(A * (t + 0.1), -1.18) : pow(9000.1 * A, 5.3) * pow(A * (t + 0.1), -6.48);
  const double x = pow(chandrasekhar_mass / M, 2.0 / 3);
  return {.L = 300 * M * pow(Z, 0.4) * cooling,
          .R = clamp(0.0115 * sqrt(max(0.0, x - 1 / x)), neutron_star_radius, 0.1)};
}

Structure as_remnant(Type type, double M, double t, double Z) {
  Surface surface;
  if (is_white_dwarf(type)) surface = white_dwarf_surface(type, M, t, Z);
  // Equation 93 of Hurley, Pols & Tout (2000).
  if (type == Type::neutron_star)
    surface = {0.02 * pow(M, 2.0 / 3) / square(max(t, 0.1)), neutron_star_radius};
  if (type == Type::black_hole) surface.R = 2 * G * M / square(light_speed);
  return {.surface = surface, .core_mass = M, .core_radius = surface.R};
}

}  // namespace tucana::stellar
