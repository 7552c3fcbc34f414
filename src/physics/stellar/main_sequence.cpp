#include "physics/stellar/main_sequence.hpp"

namespace tucana::stellar {
namespace {

Surface terminal_surface(const Fits& fits, double m, double R_ZAMS) {
  const auto& a = fits.a;
  const double L = (a[11] * cube(m) + a[12] * pow(m, 4) + a[13] * pow(m, a[16] + 1.8)) /
                   (a[14] + a[15] * pow(m, 5) + pow(m, a[16]));
  const auto light = [&](double x) { return (a[18] + a[19] * pow(x, a[21])) / (a[20] + pow(x, a[22])); };
  const auto heavy = [&](double x) {
    return (-0.08672073 * cube(x) + (a[23] + a[24] * x * sqrt(x)) * pow(x, a[26])) / (a[25] + pow(x, 5));
  };
  const double low = a[17], high = a[17] + 0.1;
  if (m <= low) return {L, max(light(m), 1.5 * R_ZAMS)};
  return {L, m >= high ? heavy(m) : line(m, {{low, light(low)}, {high, heavy(high)}})};
}

double alpha_L(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) {
    return (a[45] + a[46] * pow(x, a[48])) / (pow(x, 0.4) + a[47] * pow(x, 1.9));
  };
  if (m >= 2) return f(m);
  return line(m, {{0.5, a[49]}, {0.7, 0.3}, {a[52], a[50]}, {a[53], a[51]}, {2, f(2)}});
}

double beta_L(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) { return max(0.0, a[54] - a[55] * pow(x, a[56])); };
  const double beta = f(m);
  return m > a[57] && beta > 0 ? max(0.0, f(a[57]) * (1 - 10 * (m - a[57]))) : beta;
}

/// The size of the hook in log L.
double delta_L(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) { return min(a[34] / pow(x, a[35]), a[36] / pow(x, a[37])); };
  if (m <= fits.M_hook) return 0;
  return m >= a[33] ? f(m) : f(a[33]) * pow((m - fits.M_hook) / (a[33] - fits.M_hook), 0.4);
}

double alpha_R(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) { return a[58] * pow(x, a[60]) / (a[59] + pow(x, a[61])); };
  if (m > a[67]) return f(a[67]) + a[65] * (m - a[67]);
  if (m >= a[66]) return f(m);
  return line(m, {{0.5, a[62]}, {0.65, a[63]}, {a[68], a[64]}, {a[66], f(a[66])}});
}

double beta_R(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) { return a[69] * pow(x, 3.5) / (a[70] + pow(x, a[71])); };
  if (m > 16) return f(16) + a[73] * (m - 16) - 1;
  return (m >= 2 ? f(m) : line(m, {{1, 1.06}, {a[74], a[72]}, {2, f(2)}})) - 1;
}

double gamma_R(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) { return max(0.0, a[76] + a[77] * pow(abs(x - a[78]), a[79])); };
  if (m <= 1) return f(m);
  if (m <= a[75]) return std::lerp(f(1), a[80], pow((m - 1) / (a[75] - 1), a[81]));
  return max(0.0, (a[75] > 1 ? a[80] : f(1)) * (1 - 10 * (m - a[75])));
}

/// The size of the hook in log R.
double delta_R(const Fits& fits, double m) {
  const auto& a = fits.a;
  const auto f = [&](double x) {
    return (a[38] + a[39] * pow(x, 3.5)) / (a[40] * cube(x) + pow(x, a[41])) - 1;
  };
  if (m <= fits.M_hook) return 0;
  if (m <= a[42]) return a[43] * sqrt((m - fits.M_hook) / (a[42] - fits.M_hook));
  return m < 2 ? std::lerp(a[43], f(2), pow((m - a[42]) / (2 - a[42]), a[44])) : f(m);
}

/// Section 7.2 of the paper: the convective envelope is gone at 1.25 Msun.
double zero_age_convective_share(double m) {
  return m < 0.35 ? 1 : 0.35 / m * square(max(0.0, 1.25 - m) / 0.9);
}

}  // namespace

Surface zero_age_surface(const Fits& fits, double m) {
  const auto& l = fits.l;
  const auto& r = fits.r;
  const double root = sqrt(m), m2 = m * m, m3 = m2 * m, m5 = m3 * m2, m8 = m5 * m3, m11 = m8 * m3,
               m19 = m11 * m8;
  return {.L = (l[1] * m5 * root + l[2] * m11) /
               (l[3] + m3 + l[4] * m5 + l[5] * m5 * m2 + l[6] * m8 + l[7] * m8 * m * root),
          .R = (r[1] * m2 * root + r[2] * m5 * m * root + r[3] * m11 + r[4] * m19 + r[5] * m19 * root) /
               (r[6] + r[7] * m2 + r[8] * m8 * root + m19 / root + r[9] * m19 * root)};
}

Surface terminal_surface(const Fits& fits, double m) {
  return terminal_surface(fits, m, zero_age_surface(fits, m).R);
}

Lifetimes lifetimes(const Fits& fits, double m) {
  const auto& a = fits.a;
  const double m4 = square(m * m), m7 = m4 * cube(m);
  const double t_BGB = (a[1] + a[2] * m4 + a[3] * m4 * m * sqrt(m) + m7) / (a[4] * m * m + a[5] * m7);
  const double mu = max(0.5, 1 - 0.01 * max(a[6] / pow(m, a[7]), a[8] + a[9] / pow(m, a[10])));
  const double x =
      max({0.95, 0.95 - 10.0 / 3 * (fits.Z - 0.01), min(0.99, 0.98 - 100.0 / 7 * (fits.Z - 0.001))});
  return {.t_hook = mu * t_BGB, .t_MS = max(mu, x) * t_BGB, .t_BGB = t_BGB};
}

Structure on_main_sequence(const Fits& fits, double m, double t) {
  const Lifetimes life = lifetimes(fits, m);
  const Surface first = zero_age_surface(fits, m), last = terminal_surface(fits, m, first.R);
  const double u = min(1.0, t / life.t_MS), u10 = pow(u, 10);
  const double u1 = min(1.0, t / life.t_hook), u2 = clamp(100 * t / life.t_hook - 99, 0.0, 1.0);

  const double eta = fits.Z > 0.0009 ? 10 : line(m, {{1, 10}, {1.1, 20}});
  const double aL = alpha_L(fits, m), bL = beta_L(fits, m);
  const double log_L = aL * u + bL * pow(u, eta) + (log10(last.L / first.L) - aL - bL) * square(u) -
                       delta_L(fits, m) * (square(u1) - square(u2));

  const double aR = alpha_R(fits, m), bR = beta_R(fits, m), gR = gamma_R(fits, m);
  const double log_R = aR * u + bR * u10 + gR * square(square(u10)) +
                       (log10(last.R / first.R) - aR - bR - gR) * cube(u) -
                       delta_R(fits, m) * (cube(u1) - cube(u2));

  Surface surface{first.L * pow(10, log_L), first.R * pow(10, log_R)};
  if (is_deeply_convective(fits, m)) {
    const double degenerate_radius = 0.0258 * pow(1.76 - 3 * fits.Z, 5.0 / 3) / cbrt(m);
    surface.R = max(surface.R, degenerate_radius);
  }
  return {.surface = surface,
          .convective_share = zero_age_convective_share(m) * sqrt(sqrt(1 - u)),
          .elapsed = u,
          .phase_end = life.t_MS,
          .step = step_in_phase * life.t_MS};
}

}  // namespace tucana::stellar
