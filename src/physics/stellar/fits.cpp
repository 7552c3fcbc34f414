#include "physics/stellar/fits.hpp"

#include <map>
#include <span>

#include "physics/stellar/coefficients.hpp"
#include "physics/stellar/maths.hpp"

namespace tucana::stellar {
namespace {

void evaluate(std::span<const coefficients::Row> rows, double zeta, std::span<double> values) {
  for (const auto& [number, c] : rows) {
    values[number] = c[0] + zeta * (c[1] + zeta * (c[2] + zeta * (c[3] + zeta * c[4])));
  }
}

/// The rules that the appendix gives below its table of the a's.
void adjust_main_sequence(std::array<double, 82>& a, double Z, double zeta) {
  const double sigma = log10(Z);
  a[11] *= a[14];
  a[12] *= a[14];
  a[17] = pow(10, max({0.097 - 0.1072 * (sigma + 3), 0.097, min(0.1461, 0.1461 + 0.1237 * (sigma + 2))}));
  a[18] *= a[20];
  a[19] *= a[20];
  a[29] = pow(a[29], a[32]);
  a[33] = a[57] = max({0.6355 - 0.4192 * zeta, 1.25, min(1.4, a[57])});
  a[42] = clamp(a[42], 1.1, 1.25);
  a[44] = clamp(a[44], 0.45, 1.3);
  a[49] = max(a[49], 0.145);
  a[50] = min(a[50], 0.306 + 0.053 * zeta);
  a[51] = min(a[51], 0.3625 + 0.062 * zeta);
  a[52] = max(a[52], 0.9);
  a[53] = max(a[53], 1.0);
  if (Z > 0.01) {
    a[52] = min(a[52], 1.0);
    a[53] = min(a[53], 1.1);
    a[72] = max(a[72], 0.95);
  }
  a[62] = max(a[62], 0.065);
  if (Z < 0.004) a[63] = min(a[63], 0.055);
  a[64] = clamp(a[64], 0.091, 0.121);
  a[66] = max(0.8, min(0.8 - 2 * zeta, max(a[66], min(1.6, -0.308 - 1.046 * zeta))));
  a[68] = clamp(a[68], 0.9, 1.0);
  if (a[68] > a[66]) {
    a[68] = a[66];
    a[64] = a[58] * pow(a[66], a[60]) / (a[59] + pow(a[66], a[61]));
  }
  a[74] = clamp(a[74], 1.4, 1.6);
  a[75] = max(clamp(a[75], 1.0, 1.27), 0.6355 - 0.4192 * zeta);
  a[76] = max(a[76], -0.1015564 - 0.2161264 * zeta - 0.05182516 * square(zeta));
  a[77] = max(-0.3868776 - 0.5457078 * zeta - 0.1463472 * square(zeta), min(0.0, a[77]));
  a[78] = max(0.0, min(a[78], 7.454 + 9.046 * zeta));
  a[79] = min(a[79], max(2.0, -13.3 - 18.6 * zeta));
  a[80] = max(a[80], 0.0585542);
  a[81] = clamp(a[81], 0.4, 1.5);
}

/// The rules below its table of the b's.
void adjust_giants(Fits& fits) {
  auto& b = fits.b;
  const double Z = fits.Z, sigma = log10(Z), zeta5 = pow(fits.zeta, 5), rho = max(0.0, fits.zeta + 1);
  b[1] = min(b[1], 0.54);
  b[2] = min(max(pow(10, -4.6739 - 0.9394 * sigma), -0.04167 + 55.67 * Z), 0.4771 - 9329.21 * pow(Z, 2.94));
  b[3] = pow(10, max(-0.1451, -2.2794 - 1.5175 * sigma - 0.254 * square(sigma)));
  if (Z > 0.004) b[3] = max(b[3], 0.7307 + 14265.1 * pow(Z, 3.395));
  b[4] += 0.1231572 * zeta5;
  b[6] += 0.01640687 * zeta5;
  b[11] = square(b[11]);
  b[13] = square(b[13]);
  b[14] = pow(b[14], b[15]);
  b[16] = pow(b[16], b[15]);
  b[17] = 1 - 0.3880523 * pow(rho, 0.637176);
  b[24] = pow(b[24], b[28]);
  b[26] = 5 - 0.09138012 * pow(Z, -0.3671407);
  b[27] = pow(b[27], 2 * b[28]);
  b[31] = pow(b[31], b[33]);
  b[34] = pow(b[34], b[33]);
  b[36] = pow(b[36], 4);
  b[37] *= 4;
  b[38] = pow(b[38], 4);
  b[40] = max(b[40], 1.0);
  b[41] = pow(b[41], b[42]);
  b[44] = pow(b[44], 5);
  b[45] = 1 - 2.47162 * rho + 5.401682 * square(rho) - 3.247361 * cube(rho);
  b[46] *= -log10(fits.M_HeF / fits.M_FGB);
  const double signed_rho = fits.zeta + 1;
  b[47] = 1.127733 * signed_rho + 0.2344416 * square(signed_rho) - 0.3793726 * cube(signed_rho);
  b[51] -= 0.1343798 * zeta5;
  b[53] += 0.4426929 * zeta5;
  b[55] = min(b[55], 0.99164 - 743.123 * pow(Z, 2.83));
  b[56] += 0.1140142 * zeta5;
  b[57] -= 0.01308728 * zeta5;
}

}  // namespace

Fits::Fits(double metallicity)
    : Z(metallicity),
      zeta(log10(Z / solar_metallicity)),
      M_hook(1.0185 + 0.16015 * zeta + 0.0892 * square(zeta)),
      M_HeF(1.995 + 0.25 * zeta + 0.087 * square(zeta)),
      M_FGB(16.5 * pow(Z, 0.06) / (1 + pow(1e-4 / Z, 1.27))) {
  evaluate(coefficients::l, zeta, l);
  evaluate(coefficients::r, zeta, r);
  evaluate(coefficients::a, zeta, a);
  evaluate(coefficients::b, zeta, b);
  adjust_main_sequence(a, Z, zeta);
  adjust_giants(*this);
}

std::shared_ptr<const Fits> fits_for(double metallicity) {
  // Every star of a cluster may have a metallicity of its own, so only so many are kept.
  constexpr std::size_t most_kept = 256;
  thread_local std::map<double, std::shared_ptr<const Fits>> kept;
  if (const auto found = kept.find(metallicity); found != kept.end()) return found->second;
  if (kept.size() == most_kept) kept.clear();
  return kept[metallicity] = std::make_shared<const Fits>(metallicity);
}

}  // namespace tucana::stellar
