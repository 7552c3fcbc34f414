#include "physics/stellar/helium_star.hpp"

#include "physics/stellar/envelope.hpp"
#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {
namespace {

double L_ZHe(double m) {
  const double m6 = square(cube(m));
  return 15262 * pow(m, 10.25) / (m6 * (cube(m) + 29.54 * m * sqrt(m) + 31.18) + 0.0469);
}

double R_ZHe(double m) { return 0.2391 * pow(m, 4.6) / (cube(m) * (m + 0.162) + 0.0065); }

}  // namespace

double helium_lifetime(double m) { return (0.4129 + 18.81 * pow(m, 4) + 1.853 * pow(m, 6)) / pow(m, 6.5); }

Surface helium_main_sequence_surface(double m, double u) {
  return {.L = L_ZHe(m) * (1 + 0.45 * u + max(0.0, 0.85 - 0.08 * m) * square(u)),
          .R = R_ZHe(m) * (1 + max(0.0, 0.4 - 0.22 * log10(m)) * (u - square(cube(u))))};
}

Structure on_helium_main_sequence(double m, double t) {
  const double t_HeMS = helium_lifetime(m), u = min(1.0, t / t_HeMS);
  return {.surface = helium_main_sequence_surface(m, u),
          .elapsed = u,
          .phase_end = t_HeMS,
          .step = step_in_phase * t_HeMS};
}

HeliumGiantTrack::HeliumGiantTrack(double track_mass)
    : m(track_mass),
      law(4.1e4, 5.5e4 / (1 + 0.4 * square(m * m)), 5, 3),
      t_HeMS(helium_lifetime(m)),
      L_THe(helium_main_sequence_surface(m, 1).L),
      first_core(law.core_of(L_THe)) {}

double HeliumGiantTrack::gap_radius(double M, double L) const {
  const double k = 0.002 * pow(M, 2.5) / (2 + pow(M, 5));
  return R_ZHe(M) * pow(L / L_THe, 0.2) + 0.02 * (exp(k * L) - exp(k * L_THe));
}

double HeliumGiantTrack::age_of_core(double c) const {
  return t_HeMS + max(0.0, law.lower_clock(first_core) - law.clock(c)) / A_He;
}

Structure HeliumGiantTrack::at(double M, double t, double Z) const {
  // The shell of a light star goes out before it reaches the surface.
  const double c_max = max(0.1 * M, min(M, 1.45 * M - 0.31));
  const double last_core = min(c_max, max(chandrasekhar_mass, 0.773 * m - 0.35));
  const double c = min(last_core, law.core_at(law.lower_clock(first_core) - A_He * (t - t_HeMS)));
  const double L = law.luminosity(c);
  Structure star{.surface = {L, min(gap_radius(M, max(L, L_THe)), hayashi_radius(L))},
                 .core_mass = c,
                 .carbon_core = c,
                 .c_BAGB = m,
                 .phase_end = age_of_core(last_core),
                 .step = step_in_core_growth * c / (A_He * L)};
  star.convective_share = convective_share(star.surface.R, hayashi_radius(L));
  fit_envelope(star, M, 5 * (c_max - c) / c_max, degenerate_carbon_core(c, Z));
  return star;
}

}  // namespace tucana::stellar
