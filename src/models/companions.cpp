// Throughout, p is log10 of the period in days, and q is the mass ratio.

#include "models/companions.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "models/mass_function.hpp"

namespace tucana {
namespace {

struct Point {
  double x, y;
};

/// Straight lines between the points, which stay level beyond the first and the last.
double along(std::initializer_list<Point> points, double x) {
  const Point* after = std::ranges::upper_bound(points, x, {}, &Point::x);
  if (after == points.begin()) return after->y;
  const Point& before = after[-1];
  if (after == points.end()) return before.y;
  return std::lerp(before.y, after->y, (x - before.x) / (after->x - before.x));
}

/// The eccentricity that brings the pericentre down to the radius of a circular orbit of the period
/// `shortest`.
double greatest_eccentricity(double period, double shortest) {
  return std::max(0.0, 1 - std::pow(period / shortest, -2.0 / 3));
}

double normal_within(double mean, double sigma, Range range, Random& random) {
  while (true) {
    const double value = mean + sigma * random.normal();
    if (value > range.low && value < range.high) return value;
  }
}

/// Kroupa (1995), with thermal eccentricities.
Companion kroupa(Random& random) {
  const double p = 1 + std::sqrt(45 * std::expm1(0.8 * random.uniform()));
  return {.period = std::pow(10, p), .eccentricity = std::sqrt(random.uniform())};
}

/// Sana et al. (2012), with the normalisation and the limit on e of Oh, Kroupa & Pflamm-Altenburg (2015).
Companion sana(Random& random) {
  const double period =
      std::pow(10, std::pow(std::pow(0.15, 0.45) + 0.45 * random.uniform() / 0.23, 1 / 0.45));
  const double q = std::lerp(0.1, 1.0, random.uniform());
  return {period, q, greatest_eccentricity(period, 1.413) * std::pow(random.uniform(), 1 / 0.55)};
}

/// Raghavan et al. (2010): q and e are uniform, and orbits under 12 days are circular.
Companion raghavan(Random& random) {
  const double period = std::pow(10, 5.03 + 2.28 * random.normal());
  const double q = random.uniform();
  return {period, q, period < 12 ? 0 : random.uniform()};
}

/// Duquennoy & Mayor (1991): orbits are circular under 11.6 days, and thermal over 1000.
Companion duquennoy_mayor(Random& random) {
  const double period = std::pow(10, 4.8 + 2.3 * random.normal());
  const double q = normal_within(0.23, 0.42, {0, 1}, random);
  if (period < 11.6) return {period, q, 0};
  return {period, q, period < 1000 ? normal_within(0.31, 0.17, {0, 1}, random) : std::sqrt(random.uniform())};
}

/// The fits of Moe & Di Stefano (2017) for one primary. They hold from 0.8 to 40 Msun.
class MoeLaw {
 public:
  static constexpr Range periods{0.2, 8};

  explicit MoeLaw(double primary) : m_(std::clamp(primary, 0.8, 40.0)), L_(std::log10(m_)) {}

  /// The companions with q above 0.1 in a unit of p.
  double frequency(double p) const { return large_frequency(p) * (1 + ratios(p).small_per_large); }

  /// By Simpson's rule.
  double total_frequency() const {
    constexpr int intervals = 156;
    const double h = (periods.high - periods.low) / intervals;
    double sum = frequency(periods.low) + frequency(periods.high);
    for (int k = 1; k < intervals; ++k) sum += (k % 2 == 0 ? 2 : 4) * frequency(periods.low + k * h);
    return sum * h / 3;
  }

  Companion draw(Random& random) const {
    constexpr double greatest_frequency = 0.4;
    double p = 0;
    do {
      p = std::lerp(periods.low, periods.high, random.uniform());
    } while (greatest_frequency * random.uniform() > frequency(p));
    const double q = draw_ratio(p, random);
    return {std::pow(10, p), q, draw_eccentricity(p, random)};
  }

 private:
  /// The distribution of q at one period. Large ratios are those above 0.3.
  struct Ratios {
    double small_slope, large_slope;
    double twins;            ///< the share of the large ratios that is an excess above 0.95
    double small_per_large;  ///< how many small ratios there are for each large one
  };

  double large_frequency(double p) const {
    const double f1 = 0.02 + L_ * (0.04 + 0.07 * L_), f2 = 0.039 + L_ * (0.07 + 0.01 * L_);
    const double f3 = 0.078 + L_ * (-0.05 + 0.04 * L_);
    if (p > 5.5) return f3 * std::exp(-0.3 * (p - 5.5));
    return along({{1, f1}, {2, f2 - 0.0126}, {3.4, f2 + 0.0126}, {5.5, f3}}, p);
  }

  Ratios ratios(double p) const {
    const auto by_mass = [this](double light, double middle, double heavy) {
      return along({{std::log10(1.2), light}, {std::log10(3.5), middle}, {std::log10(6.0), heavy}}, L_);
    };
    const double large =
        by_mass(along({{5, -0.5}, {8, -1.4}}, p), along({{1, -0.5}, {4.5, -1.2}, {6.5, -2}}, p),
                along({{1, -0.5}, {2, -1.4}, {4, -2}}, p));
    const double small = by_mass(0.3, along({{2.5, 0.2}, {5.5, -0.7}, {8, -1.2}}, p),
                                 along({{1, 0.1}, {3, -0.2}, {5.6, -1.5}}, p));
    const double twins = along({{1, 0.3 - 0.15 * L_}, {std::max(8 - m_, 1.5), 0}}, p);
    // The two power laws meet at q = 0.3.
    const double below = -power_law_integral(small, 0.1 / 0.3), above = power_law_integral(large, 1 / 0.3);
    return {small, large, twins, (1 - twins) * below / above};
  }

  double draw_ratio(double p, Random& random) const {
    const Ratios law = ratios(p);
    const double part = random.uniform() * (1 + law.small_per_large);
    if (part > 1) return power_law_quantile(law.small_slope, {0.1, 0.3}, random.uniform());
    if (part < law.twins) return std::lerp(0.95, 1.0, random.uniform());
    return power_law_quantile(law.large_slope, {0.3, 1}, random.uniform());
  }

  /// The distribution goes as e^eta, and falls linearly to zero over the last fifth of its range.
  double draw_eccentricity(double p, Random& random) const {
    if (p <= 0.5) return 0;
    const double eta =
        along({{std::log10(3.0), 0.6 - 0.7 / (p - 0.5)}, {std::log10(7.0), 0.9 - 0.2 / (p - 0.5)}}, L_);
    if (eta <= -1) return 0;
    while (true) {
      const double share = std::pow(random.uniform(), 1 / (1 + eta));
      if (random.uniform() < 5 * (1 - share)) return share * greatest_eccentricity(std::pow(10, p), 2);
    }
  }

  double m_, L_;
};

Companion draw_any(BinaryLaw law, double primary, Random& random) {
  switch (law) {
    case BinaryLaw::sana:
      return sana(random);
    case BinaryLaw::raghavan:
      return raghavan(random);
    case BinaryLaw::duquennoy_mayor:
      return duquennoy_mayor(random);
    case BinaryLaw::moe:
      return MoeLaw(primary).draw(random);
    default:
      return kroupa(random);
  }
}

}  // namespace

Companion draw_companion(BinaryLaw law, double primary, double least_ratio, Random& random) {
  constexpr int most_tries = 20;
  Companion companion = draw_any(law, primary, random);
  for (int tries = 1; tries < most_tries && companion.mass_ratio < least_ratio; ++tries)
    companion = draw_any(law, primary, random);
  return companion;
}

Companion eigenevolved(const Companion& companion, double pericentre) {
  const auto [period, q, e] = companion;
  const double rho = std::pow(28 / pericentre, 0.75);
  const double new_e = e * std::exp(-rho), new_q = q + (1 - q) * std::min(rho, 1.0);
  return {period * std::pow((1 - e) / (1 - new_e), 1.5) * std::sqrt((1 + q) / (1 + new_q)), new_q, new_e};
}

double moe_companion_frequency(double primary) {
  // Below the range of the fits, the frequency falls linearly in log m to none at 0.08 Msun.
  static const double at_lightest = MoeLaw(0.8).total_frequency();
  return primary > 0.8 ? MoeLaw(primary).total_frequency()
                       : at_lightest * std::max(0.0, std::log10(primary / 0.08));
}

std::size_t draw_moe_multiplicity(double primary, Random& random) {
  const double wanted = moe_companion_frequency(primary);
  const auto weights = [](double rate) { return std::array{1.0, rate, rate * rate / 2, cube(rate) / 6}; };
  // The mean is rate (1 - w[3] / sum), and this iteration climbs to the rate that gives the wanted one.
  double rate = wanted, sum = 1;
  for (double last = -1; rate - last > 1e-6 * rate;) {
    const auto w = weights(rate);
    sum = w[0] + w[1] + w[2] + w[3];
    last = std::exchange(rate, wanted / (1 - w[3] / sum));
  }
  const auto w = weights(rate);
  double left = random.uniform() * sum;
  std::size_t count = 0;
  while (count < 3 && (left -= w[count]) > 0) ++count;
  return count;
}

}  // namespace tucana
