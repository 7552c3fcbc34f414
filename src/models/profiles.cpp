#include "models/profiles.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace tucana {
namespace {

/// Evenly spaced in log(M / (1 - M)), which resolves both the centre and the halo.
template <class ShellAtMass>
std::vector<Shell> tabulate(ShellAtMass shell_at_mass) {
  constexpr int count = 1400;
  std::vector<Shell> shells;
  shells.reserve(count);
  for (int k = 0; k < count; ++k) shells.push_back(shell_at_mass(1 / (1 + std::exp(21 - 0.025 * k))));
  return shells;
}

/// Proportional to exp(W) erf(sqrt W) - sqrt(4W/pi) (1 + 2W/3), as a series that does not cancel at small W.
double king_density(double W) {
  if (W <= 0) return 0;
  double sum = 0;
  double term = W * W * std::sqrt(W);
  for (int k = 7; sum + term != sum; k += 2) {
    sum += term;
    term *= 2 * W / k;
  }
  return sum;
}

}  // namespace

std::vector<Shell> plummer_shells() {
  return tabulate([](double M) {
    const double r = 1 / std::sqrt(std::pow(M, -2.0 / 3) - 1);
    const double psi = 1 / std::sqrt(1 + r * r);
    return Shell{r, M, std::pow(psi, 5), psi};
  });
}

std::vector<Shell> dehnen_shells(double gamma) {
  return tabulate([gamma](double M) {
    const double log_y = std::log(M) / (3 - gamma);  // y = r / (r + 1)
    const double r = 1 / std::expm1(-log_y);
    const double psi = gamma == 2 ? -log_y : -std::expm1((2 - gamma) * log_y) / (2 - gamma);
    return Shell{r, M, std::pow(r, -gamma) * std::pow(1 + r, gamma - 4), psi};
  });
}

std::vector<Shell> king_shells(double w0) {
  const double central_density = king_density(w0);
  return solve_poisson(w0, [=](double /*radius*/, double W) { return king_density(W) / central_density; });
}

// The method is the classical one of Runge and Kutta, in s = ln r.
std::vector<Shell> solve_poisson(double w0, const std::function<double(double radius, double W)>& density) {
  constexpr double ds = 0.01, largest_radius = 1e7;
  const auto shell = [&](double r, double M, double W) { return Shell{r, M, density(r, W), W}; };
  const auto dM = [](const Shell& at) { return 9 * std::pow(at.radius, 3) * at.density; };
  const auto dW = [](const Shell& at) { return -at.mass / at.radius; };
  const auto step = [&](const Shell& from, double h, double dM_ds, double dW_ds) {
    return shell(from.radius * std::exp(h), from.mass + h * dM_ds, from.psi + h * dW_ds);
  };

  const double r = 3e-4 * std::sqrt(std::min(w0, 1.0));
  std::vector<Shell> shells{shell(r, 3 * r * r * r, w0 - 1.5 * r * r)};
  while (true) {
    const Shell a = shells.back();
    const Shell b = step(a, ds / 2, dM(a), dW(a));
    const Shell c = step(a, ds / 2, dM(b), dW(b));
    const Shell d = step(a, ds, dM(c), dW(c));
    const Shell next =
        step(a, ds, (dM(a) + 2 * dM(b) + 2 * dM(c) + dM(d)) / 6, (dW(a) + 2 * dW(b) + 2 * dW(c) + dW(d)) / 6);
    if (next.psi <= 0) {
      const double tidal_radius = std::lerp(a.radius, next.radius, a.psi / (a.psi - next.psi));
      shells.push_back(shell(tidal_radius, next.mass, 0));
      return shells;
    }
    if (next.radius > largest_radius) {
      throw InputError(
          "this king model has no edge; lower --w0, --truncation or --equipartition, or raise "
          "--anisotropy-radius");
    }
    shells.push_back(next);
  }
}

}  // namespace tucana
