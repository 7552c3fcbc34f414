#pragma once

#include <functional>
#include <vector>

namespace tucana {

/// One radius of a spherical model, with G = 1.
struct Shell {
  double radius;
  double mass;     ///< inside the radius
  double density;  ///< in any unit
  double psi;      ///< minus the potential, plus any constant
};

// Each table runs outwards, from where 1e-9 of the mass is inside to the edge, or to where 1e-6 is outside.

/// Plummer (1911), with mass and scale radius 1.
std::vector<Shell> plummer_shells();

/// Dehnen (1993), with mass and scale radius 1. The central density goes as r^-gamma.
std::vector<Shell> dehnen_shells(double gamma);

/// Integrates Poisson's equation outwards from the central potential `w0` to the edge, where W is 0. The
/// density is a share of the central one, and lengths are in King radii. Throws InputError if there is no
/// edge.
std::vector<Shell> solve_poisson(double w0, const std::function<double(double radius, double W)>& density);

/// King (1966), with King radius and velocity parameter 1. `w0` is the central potential.
std::vector<Shell> king_shells(double w0);

}  // namespace tucana
