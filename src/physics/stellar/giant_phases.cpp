#include "physics/stellar/giant_phases.hpp"

#include "physics/stellar/envelope.hpp"
#include "physics/stellar/helium_star.hpp"

namespace tucana::stellar {
namespace {

/// The envelope's size, on a scale where it is thin below 1.
double envelope_size(const Structure& star, double M) {
  return (M - star.core_mass) / M * clamp(sqrt(7e4 / star.surface.L), 1.2, 5.0);
}

/// The core before helium ignites.
BareCore inert_core(const Fits& fits, const GiantTrack& track, double c) {
  return track.m > fits.M_HeF ? BareCore{helium_main_sequence_surface(c, 0)}
                              : degenerate_helium_core(c, fits.Z);
}

/// The radius at which a star heavier than M_FGB ignites helium.
double ignition_radius(const Fits& fits, const GiantTrack& track, double M) {
  const double least = R_min(fits, track.m);
  if (track.m > 12) return min(least, R_AGB(fits, M, track.L_HeI));
  return log_lerp(least, R_GB(fits, M, track.L_HeI), log(track.m / 12) / log(fits.M_FGB / 12));
}

/// The blue phase of core helium burning lasts from the share u_x of it to u_y. It starts at `start`, and has
/// the least radius R_n.
struct BluePhase {
  double u_x, u_y;
  Surface start;
  double R_n;
};

BluePhase blue_phase(const Fits& fits, const GiantTrack& track, double M, double c) {
  const double m = track.m, M_HeF = fits.M_HeF;
  if (m <= M_HeF) {
    const double L_x = L_HB(fits, m, track.c_HeI);
    const double k = R_min(fits, M_HeF) / R_GB(fits, M_HeF, L_min(fits, M_HeF));
    return {0, 1, {L_x, R_HB(fits, M, c)}, R_GB(fits, M, L_x) * pow(k, m / M_HeF)};
  }
  if (m <= fits.M_FGB) {
    const double L_x = L_min(fits, m);
    return {1 - track.blue_share, 1, {L_x, R_GB(fits, M, L_x)}, R_min(fits, M)};
  }
  return {0,
          track.blue_share,
          {track.L_HeI, ignition_radius(fits, track, M)},
          min(R_min(fits, m), R_AGB(fits, M, track.L_HeI))};
}

Surface helium_burning_surface(const Fits& fits, const GiantTrack& track, double M, double c, double u) {
  const BluePhase blue = blue_phase(fits, track, M, c);
  const double u_x = blue.u_x, u_y = blue.u_y, L_x = blue.start.L, R_x = blue.start.R;
  if (u < u_x) {
    const double L = log_lerp(L_x, track.L_HeI, cube((u_x - u) / u_x));
    return {L, R_GB(fits, M, L)};
  }
  const double xi = clamp(blue.R_n / R_x, 0.4, 2.5);
  const auto L_at = [&](double share) {
    return log_lerp(L_x, track.L_BAGB, pow(elapsed_share(share, u_x, 1), xi));
  };
  const double L = L_at(u);
  if (u >= u_y) return {L, R_AGB(fits, M, L)};
  const double least = min(blue.R_n, R_x), R_y = max(least, R_AGB(fits, M, L_at(u_y)));
  const double rho = std::lerp(-cbrt(log(R_x / least)), cbrt(log(R_y / least)), elapsed_share(u, u_x, u_y));
  return {L, least * exp(abs(cube(rho)))};
}

/// The third dredge-up takes back a share of what the core gains between pulses. This share stays.
double share_kept_by_core(double m) { return 1 - min(0.9, 0.3 + 0.001 * pow(m, 5)); }

/// The age at which the core of a pulsing star has the mass c.
double age_of_pulsing_core(const GiantTrack& track, double c) {
  const double undredged = track.c_DU + max(0.0, c - track.c_DU) / share_kept_by_core(track.m);
  return track.t_DU + (track.law.clock(track.c_DU) - track.law.clock(undredged)) / A_HHe;
}

/// The age at which the carbon core explodes, or reaches the surface.
double age_at_death(const GiantTrack& track, double M) {
  const double c = min(M, track.c_SN);
  return c <= track.c_DU ? track.age_of_carbon_core(c) : age_of_pulsing_core(track, c);
}

}  // namespace

Structure in_hertzsprung_gap(const Fits& fits, const GiantTrack& track, double M, double t,
                             double core_so_far) {
  Surface end{track.L_BGB, R_GB(fits, M, track.L_BGB)};
  if (track.m > fits.M_FGB) {
    end = {track.L_HeI, track.blue_share > 0 ? ignition_radius(fits, track, M) : R_AGB(fits, M, track.L_HeI)};
  }
  const double u = elapsed_share(t, track.t_MS, track.t_BGB), power = pow(track.m, 5.25);
  const double first_share = (1.586 + power) / (2.434 + 1.02 * power);
  Structure star{.surface = {log_lerp(track.terminal.L, end.L, u), log_lerp(track.terminal.R, end.R, u)},
                 .core_mass = max(core_so_far, track.c_BGB * std::lerp(first_share, 1, u)),
                 .elapsed = u,
                 .phase_end = track.t_BGB,
                 .step = step_in_phase * (track.t_BGB - track.t_MS)};
  fit_envelope(star, M, envelope_size(star, M), inert_core(fits, track, star.core_mass));
  star.convective_share = convective_share(star.surface.R, R_GB(fits, M, star.surface.L)) / 2;
  return star;
}

Structure on_giant_branch(const Fits& fits, const GiantTrack& track, double M, double t) {
  const double law_core =
      track.law.core_at(track.clock_BGB - track.A_H * (min(t, track.t_HeI) - track.t_BGB));
  const double L = track.law.luminosity(law_core);
  const double u = elapsed_share(t, track.t_BGB, track.t_HeI);
  Structure star{.surface = {L, R_GB(fits, M, L)},
                 .core_mass = track.m <= fits.M_HeF ? law_core : std::lerp(track.c_BGB, track.c_HeI, u),
                 .convective_share = 1,
                 .phase_end = track.t_HeI,
                 .step = step_in_core_growth * law_core / (track.A_H * L)};
  fit_envelope(star, M, envelope_size(star, M), inert_core(fits, track, star.core_mass));
  return star;
}

Structure burning_core_helium(const Fits& fits, const GiantTrack& track, double M, double t) {
  const double u = elapsed_share(t, track.t_HeI, track.t_BAGB), c = std::lerp(track.c_HeI, track.c_BAGB, u);
  Structure star{.surface = helium_burning_surface(fits, track, M, c, u),
                 .core_mass = c,
                 .elapsed = u,
                 .phase_end = track.t_BAGB,
                 .step = step_in_phase * (track.t_BAGB - track.t_HeI)};
  fit_envelope(star, M, envelope_size(star, M), {helium_main_sequence_surface(c, u)});
  star.convective_share = convective_share(star.surface.R, R_AGB(fits, M, star.surface.L));
  return star;
}

Structure on_early_agb(const Fits& fits, const GiantTrack& track, double M, double t) {
  const double last_core = min(track.c_DU, track.c_SN);
  const double c_CO = min(last_core, track.law.core_at(track.clock_BAGB - A_He * (t - track.t_BAGB)));
  const double L = track.law.luminosity(c_CO);
  Structure star{.surface = {L, R_AGB(fits, M, L)},
                 .core_mass = track.c_BAGB,
                 .carbon_core = c_CO,
                 .c_BAGB = track.c_BAGB,
                 .convective_share = 1,
                 .phase_end = track.age_of_carbon_core(last_core),
                 .step = step_in_core_growth * c_CO / (A_He * L)};

  // The bare core is a helium giant. It brightens to the luminosity of its own core law in the first third of
  // the star's remaining life.
  const HeliumGiantTrack core(track.c_BAGB);
  const double w = min(1.0, 3 * elapsed_share(t, track.t_BAGB, age_at_death(track, M)));
  const double L_c = log_lerp(core.L_THe, core.law.luminosity(c_CO), w);
  const double R_c =
      min(core.gap_radius(core.m, max(L_c, core.L_THe)), HeliumGiantTrack::hayashi_radius(L_c));
  fit_envelope(star, M, envelope_size(star, M), {{L_c, R_c}});
  return star;
}

Structure on_pulsing_agb(const Fits& fits, const GiantTrack& track, double M, double t) {
  const double last_core = min(M, track.c_SN), end = age_of_pulsing_core(track, last_core);
  const double law_core = track.law.core_at(track.law.clock(track.c_DU) - A_HHe * (min(t, end) - track.t_DU));
  const double L = track.law.luminosity(law_core);
  const double c = t < end ? std::lerp(track.c_DU, law_core, share_kept_by_core(track.m)) : last_core;
  Structure star{.surface = {L, R_AGB(fits, M, L)},
                 .core_mass = c,
                 .carbon_core = c,
                 .c_BAGB = track.c_BAGB,
                 .convective_share = 1,
                 .phase_end = end,
                 .step = step_in_core_growth * law_core / (A_HHe * L)};
  fit_envelope(star, M, envelope_size(star, M), degenerate_carbon_core(c, fits.Z));
  return star;
}

}  // namespace tucana::stellar
