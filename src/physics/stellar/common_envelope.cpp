#include "physics/stellar/common_envelope.hpp"

#include "physics/stellar/collision.hpp"
#include "physics/stellar/main_sequence.hpp"
#include "physics/stellar/orbit.hpp"

namespace tucana::stellar {
namespace {

/// An envelope is bound by G M M_env / (lambda R). This is lambda after Claeys et al. (2014), without the
/// energy of recombination.
double lambda(const Star& giant) {
  if (is_helium_star(giant.type())) return 0.5;
  const double m = min(giant.state().track_mass, heaviest_track), log_L = log10(giant.luminosity());
  const double radiative = 0.84 * pow(zero_age_surface(giant.fits(), m).R / giant.radius(), 0.4);
  const double k = min(0.9, 0.58 + 0.75 * log10(m)) - 0.08 * log_L;
  double convective = min(1.0, max(k, log_L - 3.5 - 0.75 * log10(m)));
  if (giant.type() <= Type::giant_branch) {
    convective = min(0.8, 3 / (2.4 + pow(m, -1.5)) - 0.15 * log_L);
  } else if (giant.type() <= Type::early_agb) {
    convective = min({0.8, 1.25 - 0.15 * log_L, k});
  }
  return max(0.01, std::lerp(radiative, 2 * convective, sqrt(giant.structure().convective_share)));
}

/// What spirals in: the core of a giant, or the whole of any other star.
struct Kernel {
  double mass, radius;
  double binding = 0;  ///< of its envelope, over G
};

Kernel kernel_of(const Star& star) {
  if (!is_giant(star.type())) return {star.mass(), star.radius()};
  return {star.core_mass(), star.structure().core_radius,
          star.mass() * (star.mass() - star.core_mass()) / (lambda(star) * star.radius())};
}

}  // namespace

SpiralIn spiral_in(const Star& one, const Star& other, double a, double alpha) {
  const Kernel first = kernel_of(one), second = kernel_of(other);
  const double binding = first.binding + second.binding, pull = alpha * first.mass * second.mass / 2;
  const double a_final = 1 / (1 / a + binding / pull);
  const double q = first.mass / second.mass;
  const double a_contact = max(first.radius / roche_lobe(q), second.radius / roche_lobe(1 / q));
  if (a_final > a_contact) return {.a = a_final};

  // The product keeps the envelope that the unspent binding energy can hold. A giant's radius goes as M^-x.
  const double unspent = min(1.0, 1 - pull * (1 / a_contact - 1 / a) / binding);
  const double zeta = one.fits().zeta;
  const double x = 0.30406 + zeta * (0.0805 + zeta * (0.0897 + zeta * (0.0878 + zeta * 0.0222)));
  const double M = one.mass() + other.mass(), c = dense_mass(one) + dense_mass(other);
  const auto binding_left = [&](double M_f) { return pow(M_f / M, 1 + x) * (M_f - c) / (M - c); };
  return {.merged_mass = solve_rising(binding_left, unspent, first.mass + second.mass, M)};
}

}  // namespace tucana::stellar
