#pragma once

#include <array>
#include <memory>

namespace tucana::stellar {

/// The range in which the fits hold.
constexpr double lowest_metallicity = 1e-4, highest_metallicity = 0.03, solar_metallicity = 0.02;
constexpr double heaviest_track = 150;
/// Lighter bodies do not evolve. The limit is 0.08 Msun, less a margin for rounding.
constexpr double lightest_star = 0.0799;

/// The constants of Hurley, Pols & Tout (2000) for one metallicity. Coefficients have the indices of that
/// paper's appendix. Where the authors' program differs from the printed paper, the values are the program's.
struct Fits {
  explicit Fits(double metallicity);

  double Z;
  double zeta;    ///< log(Z / 0.02)
  double M_hook;  ///< the main sequence of heavier stars ends in a hook
  double M_HeF;   ///< lighter stars ignite helium in a flash
  double M_FGB;   ///< heavier stars ignite helium before they reach the giant branch
  std::array<double, 8> l{};
  std::array<double, 10> r{};
  std::array<double, 82> a{};
  std::array<double, 58> b{};
};

/// The same, shared among the stars of that metallicity.
std::shared_ptr<const Fits> fits_for(double metallicity);

}  // namespace tucana::stellar
