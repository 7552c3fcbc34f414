#include "physics/stellar/giant_track.hpp"

#include "physics/stellar/helium_star.hpp"
#include "physics/stellar/main_sequence.hpp"
#include "physics/stellar/remnant.hpp"

namespace tucana::stellar {
namespace {

/// Rises steeply to 1 at M_HeF. It ties the fits for lighter stars to those for heavier ones.
double tie(const Fits& fits, double m) { return exp(15 * (m - fits.M_HeF)); }

/// A luminosity with one fit from M_HeF up, and another below that bends to meet it.
double joined_at_flash(const Fits& fits, double m, const auto& light, const auto& heavy) {
  if (m >= fits.M_HeF) return heavy(m);
  return light(m) / (1 + (light(fits.M_HeF) / heavy(fits.M_HeF) - 1) * tie(fits, m));
}

double luminosity_at_BGB(const Fits& fits, double m) {
  const auto& a = fits.a;
  return (a[27] * pow(m, a[31]) + a[28] * pow(m, 9.301992)) /
         (a[29] + a[30] * pow(m, 4.637345) + pow(m, a[32]));
}

double luminosity_at_HeI(const Fits& fits, double m) {
  const auto& b = fits.b;
  return joined_at_flash(
      fits, m, [&](double x) { return b[9] * pow(x, b[10]); },
      [&](double x) { return (b[11] + b[12] * pow(x, 3.8)) / (b[13] + x * x); });
}

double luminosity_at_BAGB(const Fits& fits, double m) {
  const auto& b = fits.b;
  return joined_at_flash(
      fits, m, [&](double x) { return b[29] * pow(x, b[30]); },
      [&](double x) { return (b[31] + b[32] * pow(x, b[33] + 1.8)) / (b[34] + pow(x, b[33])); });
}

CoreLaw hydrogen_shell_law(const Fits& fits, double m) {
  const double D0 = 5.37 + 0.135 * fits.zeta;
  const auto heavy = [&](double x) { return max({-1.0, 0.975 * D0 - 0.18 * x, 0.5 * D0 - 0.06 * x}); };
  const double log_D = m >= 2.5 ? heavy(m) : line(m, {{2, D0}, {2.5, heavy(2.5)}});
  const double p = line(m, {{2, 6}, {2.5, 5}});
  return {max(3e4, 500 + 1.75e4 * pow(m, 0.6)), pow(10, log_D), p, p - 3};
}

/// The core at a landmark with the given luminosity. Up to M_HeF it is degenerate, and obeys the core law.
double core_at_landmark(const Fits& fits, double m, double c_BAGB,
                        double (*luminosity)(const Fits&, double)) {
  const double light = min(m, fits.M_HeF);
  const double degenerate = hydrogen_shell_law(fits, light).core_of(luminosity(fits, light));
  if (m <= fits.M_HeF) return degenerate;
  const double growth = pow(0.09796164, 4) * (pow(m, 5.402216) - pow(fits.M_HeF, 5.402216));
  return min(0.95 * c_BAGB, pow(pow(degenerate, 4) + growth, 0.25));
}

/// The envelope of a star on the horizontal branch: 0 if it has none, and 1 at M_HeF.
double envelope_share(const Fits& fits, double M, double c) { return max(1e-12, (M - c) / (fits.M_HeF - c)); }

double helium_burning_time(const Fits& fits, double m, double c_HeI) {
  const auto& b = fits.b;
  const auto heavy = [&](double x) {
    return lifetimes(fits, x).t_BGB * (b[41] * pow(x, b[42]) + b[43] * pow(x, 5)) / (b[44] + pow(x, 5));
  };
  if (m >= fits.M_HeF) return heavy(m);
  const double bare = pow(max(1e-12, 1 - envelope_share(fits, m, c_HeI)), b[40]);
  return std::lerp(b[39], helium_lifetime(c_HeI), bare) *
         (1 + (heavy(fits.M_HeF) / b[39] - 1) * tie(fits, m));
}

double share_in_the_blue(const Fits& fits, double m) {
  if (m <= fits.M_HeF) return 1;
  const auto& b = fits.b;
  double share = 0;
  if (m <= fits.M_FGB) {
    const double x = m / fits.M_FGB, y = fits.M_HeF / fits.M_FGB, s = 0.4805428;
    share = b[45] * pow(x, s) + (1 - b[45] * pow(y, s)) * pow(max(1e-12, log(x) / log(y)), b[46]);
  } else {
    const auto f = [&](double x) {
      const double room = 1 - R_min(fits, x) / R_AGB(fits, x, luminosity_at_HeI(fits, x));
      return pow(x, b[48]) * pow(max(1e-12, room), b[49]);
    };
    share = (1 - b[47]) * f(m) / f(fits.M_FGB);
  }
  return share < 1e-10 ? 0 : min(share, 1.0);
}

}  // namespace

double R_GB(const Fits& fits, double M, double L) {
  const auto& b = fits.b;
  return min(b[4] / pow(M, b[5]), b[6] / pow(M, b[7])) * (pow(L, b[1]) + b[2] * pow(L, b[3]));
}

double R_AGB(const Fits& fits, double M, double L) {
  const auto& b = fits.b;
  const double low = fits.M_HeF - 0.2, high = fits.M_HeF;
  const double heavy = max(M, high);
  const double A = line(M, {{low, b[56] + b[57] * min(M, low)},
                            {high, min(b[51] / pow(heavy, b[52]), b[53] / pow(heavy, b[54]))}});
  return A * (pow(L, b[1]) + b[2] * pow(L, b[3] * line(M, {{low, 1}, {high, b[55]}})));
}

double R_min(const Fits& fits, double m) {
  const auto& b = fits.b;
  const double power = pow(m, b[28]);
  return (b[24] * m + pow(b[25] * m, b[26]) * power) / (b[27] + power);
}

double L_min(const Fits& fits, double m) {
  const auto& b = fits.b;
  const double k = b[17] / pow(fits.M_FGB, 0.1) + (b[16] * b[17] - b[14]) / pow(fits.M_FGB, b[15] + 0.1);
  return luminosity_at_HeI(fits, m) * (b[14] + k * pow(m, b[15] + 0.1)) / (b[16] + pow(m, b[15]));
}

double L_HB(const Fits& fits, double M, double c) {
  const auto& b = fits.b;
  const double mu = envelope_share(fits, M, c);
  const double bare = helium_main_sequence_surface(c, 0).L, heaviest = L_min(fits, fits.M_HeF);
  const double k = (b[18] + bare - heaviest) / (heaviest - bare);
  return bare +
         (1 + b[20]) * b[18] * pow(mu, b[19]) / ((1 + b[20] * pow(mu, 1.647903)) * (1 + k * tie(fits, M)));
}

double R_HB(const Fits& fits, double M, double c) {
  const auto& b = fits.b;
  // A star that has gained mass since its flash counts as one of M_HeF, where the fit ends.
  const double light = min(M, fits.M_HeF), mu = envelope_share(fits, light, c);
  const double f = (1 + b[21]) * pow(mu, b[22]) / (1 + b[21] * pow(mu, b[23]));
  return std::lerp(helium_main_sequence_surface(c, 0).R, R_GB(fits, M, L_HB(fits, light, c)), f);
}

GiantTrack::GiantTrack(const Fits& fits, double track_mass)
    : m(track_mass),
      law(hydrogen_shell_law(fits, m)),
      A_H(pow(10, max(-4.8, min(-5.7 + 0.8 * m, -4.1 + 0.14 * m)))),
      terminal(terminal_surface(fits, m)),
      L_BGB(luminosity_at_BGB(fits, m)),
      L_HeI(luminosity_at_HeI(fits, m)),
      L_BAGB(luminosity_at_BAGB(fits, m)),
      blue_share(share_in_the_blue(fits, m)) {
  const bool has_giant_branch = m <= fits.M_FGB;
  clock_BGB = law.starting_clock(L_BGB);
  clock_BAGB = law.starting_clock(L_BAGB);

  c_BAGB = pow(fits.b[36] * pow(m, fits.b[37]) + fits.b[38], 0.25);
  c_HeI = core_at_landmark(fits, m, c_BAGB, luminosity_at_HeI);
  c_BGB = has_giant_branch ? core_at_landmark(fits, m, c_BAGB, luminosity_at_BGB) : c_HeI;
  c_DU = c_BAGB >= 0.8 && c_BAGB < 2.25 ? 0.44 * c_BAGB + 0.448 : c_BAGB;
  c_SN = max({chandrasekhar_mass, 0.773 * c_BAGB - 0.35, 1.05 * law.core_at(clock_BAGB)});

  const Lifetimes life = lifetimes(fits, m);
  t_MS = life.t_MS;
  t_BGB = life.t_BGB;
  t_HeI = t_BGB + (has_giant_branch ? max(0.0, clock_BGB - law.clock(law.core_of(L_HeI))) / A_H : 0);
  t_BAGB = t_HeI + helium_burning_time(fits, m, c_HeI);
  t_DU = age_of_carbon_core(c_DU);
}

}  // namespace tucana::stellar
