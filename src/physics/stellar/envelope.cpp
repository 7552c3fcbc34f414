#include "physics/stellar/envelope.hpp"

#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {

BareCore degenerate_helium_core(double c, double Z) {
  return {white_dwarf_surface(Type::helium_white_dwarf, c, 0, Z), true};
}

BareCore degenerate_carbon_core(double c, double Z) {
  return {white_dwarf_surface(Type::carbon_white_dwarf, c, 0, Z), true};
}

void fit_envelope(Structure& giant, double M, double mu, const BareCore& core) {
  auto& [L, R] = giant.surface;
  const auto [L_c, R_c] = core.surface;
  if (mu <= 0) {
    giant.surface = core.surface;
  } else if (mu < 1) {
    const auto weight = [&](double width) {
      const double b = width * max(1.0, 2.5 / M);
      return (1 + cube(b)) * cube(mu / b) / (1 + cube(mu / b));
    };
    L = log_lerp(L_c, L, weight(0.002));
    R = R <= R_c ? R_c : log_lerp(R_c, R, weight(0.006) * pow(mu, 0.1 / log(R / R_c)));
  }
  // A degenerate core is hot, and so larger than a white dwarf.
  giant.core_radius = min(R, core.is_degenerate ? 5 * R_c : R_c);
}

}  // namespace tucana::stellar
