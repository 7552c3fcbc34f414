// The observed distributions of binaries and hierarchies.

#include "core/errors.hpp"
#include "core/kepler.hpp"
#include "core/median.hpp"
#include "core/stellar_radius.hpp"
#include "models/binaries.hpp"
#include "models/companions.hpp"
#include "models/mass_function.hpp"
#include "models/measure.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

constexpr double G = 4.300917270e-3, days_per_time_unit = 0.9777922216807893 * 365.25e6;

struct Orbit {
  double a, e, p;  ///< p is log10 of the period in days
};

Orbit orbit_of(const StellarSystem& system, std::size_t k) {
  double mu = 0;
  for (std::size_t i = 0; i < k + 2; ++i) mu += G * system.mass[i];
  const auto [x, v] = system.orbits[k];
  const double a = semi_major_axis(norm(x), v, mu);
  return {a, norm(eccentricity_vector(x, v, mu)),
          std::log10(2 * std::numbers::pi * std::sqrt(cube(a) / mu) * days_per_time_unit)};
}

std::vector<double> kroupa_masses(std::size_t count) {
  const MassFunction imf(ModelSettings{.imf = Imf::kroupa}.imf_slopes(), {0.08, 100});
  Random random(1, Random::Stream::masses);
  std::vector<double> mass(count);
  for (double& m : mass) m = imf.draw(random);
  return mass;
}

StellarSystems systems_of(const std::vector<double>& mass, Typed typed) {
  typed.emplace("half-mass-radius", "10pc");
  return form_systems(mass, settings_from(typed));
}

std::vector<Companion> companions(BinaryLaw law, double primary) {
  Random random(1, Random::Stream::binaries);
  std::vector<Companion> all(20'000);
  for (Companion& one : all) one = draw_companion(law, primary, 0, random);
  return all;
}

template <class Measure>
std::vector<double> each(const std::vector<Companion>& all, Measure measure) {
  std::vector<double> values(all.size());
  std::ranges::transform(all, values.begin(), measure);
  return values;
}

double share_of(const std::vector<Companion>& all, bool (*is_counted)(const Companion&)) {
  return static_cast<double>(std::ranges::count_if(all, is_counted)) / static_cast<double>(all.size());
}

TEST(Companions, PeriodsFollowThePublishedDistributions) {
  const auto expect_periods = [](BinaryLaw law, auto cumulative) {
    const auto quantile = [&](const Companion& c) { return cumulative(std::log10(c.period)); };
    EXPECT_LT(distance_from_uniform(each(companions(law, 1), quantile)), uniform_limit);
  };
  // These are the integrals of 2.5 (p - 1) / (45 + (p - 1)^2), of 0.23 p^-0.55, and of two Gaussians.
  expect_periods(BinaryLaw::kroupa, [](double p) { return 1.25 * std::log(1 + (p - 1) * (p - 1) / 45); });
  expect_periods(BinaryLaw::sana,
                 [](double p) { return 0.23 / 0.45 * (std::pow(p, 0.45) - std::pow(0.15, 0.45)); });
  expect_periods(BinaryLaw::raghavan,
                 [](double p) { return std::erfc((5.03 - p) / 2.28 / std::sqrt(2)) / 2; });
  expect_periods(BinaryLaw::duquennoy_mayor,
                 [](double p) { return std::erfc((4.8 - p) / 2.3 / std::sqrt(2)) / 2; });
}

TEST(Companions, SanaHasFlatMassRatiosAndLowEccentricities) {
  const auto all = companions(BinaryLaw::sana, 20);
  EXPECT_LT(distance_from_uniform(each(all, [](const Companion& c) { return (c.mass_ratio - 0.1) / 0.9; })),
            uniform_limit);
  const auto quantile = [](const Companion& c) {
    return std::pow(c.eccentricity / (1 - std::pow(c.period / 1.413, -2.0 / 3) + 1e-300), 0.55);
  };
  std::vector<double> quantiles = each(all, quantile);
  std::erase_if(quantiles, [](double value) { return !(value > 0); });
  EXPECT_LT(distance_from_uniform(quantiles), uniform_limit);
}

TEST(Companions, MoeHasItsFrequenciesAndMultiplicities) {
  Random random(1, Random::Stream::binaries);
  // The frequencies are COSMIC's, and the shares of single stars are from table 13 of the paper.
  for (const auto& [mass, frequency, single] :
       {std::tuple{1.0, 0.500, 0.60}, {3.5, 0.865, 0.41}, {28.0, 2.113, 0.06}}) {
    EXPECT_NEAR(moe_companion_frequency(mass) / frequency, 1, 0.01) << mass;
    double mean = 0, alone = 0;
    for (int i = 0; i < 4000; ++i) {
      const std::size_t count = draw_moe_multiplicity(mass, random);
      mean += static_cast<double>(count) / 4000;
      alone += count == 0 ? 1.0 / 4000 : 0;
    }
    EXPECT_NEAR(mean, frequency, 0.045) << mass;
    EXPECT_NEAR(alone, single, 0.035) << mass;
  }
  EXPECT_EQ(moe_companion_frequency(0.05), 0);
}

TEST(Companions, MoeGivesSunsCloseTwinsAndMassiveStarsLightWideCompanions) {
  const auto suns = companions(BinaryLaw::moe, 1), giants = companions(BinaryLaw::moe, 28);
  // Under 10 days, 0.02 companions in a unit of p have q > 0.3; of them 30% are twins, and 4% more lie above
  // 0.95.
  const double close = share_of(suns, [](const Companion& c) { return c.period < 10 && c.mass_ratio > 0.3; });
  EXPECT_NEAR(close, 0.8 * 0.02 / 0.5, 0.004);
  EXPECT_NEAR(share_of(suns, [](const Companion& c) { return c.period < 10 && c.mass_ratio > 0.95; }) / close,
              0.34, 0.05);
  // Beyond p = 5.6 the slopes are -1.5 and -2, which give 2.09 light companions for each other one.
  EXPECT_NEAR(share_of(giants, [](const Companion& c) { return c.period > 4e5 && c.mass_ratio < 0.3; }) /
                  share_of(giants, [](const Companion& c) { return c.period > 4e5 && c.mass_ratio > 0.3; }),
              2.09, 0.2);
  EXPECT_EQ(share_of(giants, [](const Companion& c) { return c.period < 2 && c.eccentricity > 0; }), 0);
}

TEST(Companions, EigenevolutionRoundsClosePairsAndKeepsTheirPericentre) {
  const Companion born{.period = 30, .mass_ratio = 0.2, .eccentricity = 0.6};
  const Companion evolved = eigenevolved(born, 28);
  EXPECT_DOUBLE_EQ(evolved.eccentricity, 0.6 / std::numbers::e);
  EXPECT_DOUBLE_EQ(evolved.mass_ratio, 1);
  const auto pericentre = [](const Companion& c) {
    return std::cbrt((1 + c.mass_ratio) * c.period * c.period) * (1 - c.eccentricity);
  };
  EXPECT_NEAR(pericentre(evolved) / pericentre(born), 1, 1e-14);
  EXPECT_NEAR(eigenevolved(born, 1e9).eccentricity, 0.6, 1e-5);
}

TEST(ObservedBinaries, KeepTheStarsDrawnAndNeitherTouchNorBreakUp) {
  std::vector<double> mass = kroupa_masses(6000), sorted = mass;
  std::ranges::sort(sorted);
  for (const std::string law : {"kroupa", "sana", "kroupa-sana", "raghavan", "duquennoy-mayor", "moe"}) {
    SCOPED_TRACE(law);
    Typed typed{{"binary-distribution", law}};
    if (law != "moe") typed["binary-systems"] = "0.5";
    const StellarSystems systems = systems_of(mass, typed);
    std::vector<double> used = systems.singles;
    std::size_t hierarchies = 0;
    for (const StellarSystem& system : systems.multiples) {
      used.insert(used.end(), system.mass.begin(), system.mass.end());
      const Orbit inner = orbit_of(system, 0);
      EXPECT_GT(inner.a * (1 - inner.e), main_sequence_radius(system.mass[0], Units::astronomical()) +
                                             main_sequence_radius(system.mass[1], Units::astronomical()));
      EXPECT_LT(orbit_of(system, system.orbits.size() - 1).a, 1.0001);
      if (system.orbits.size() == 1) continue;
      ++hierarchies;
      const Orbit outer = orbit_of(system, 1);
      EXPECT_GT(outer.a * (1 - outer.e), 2.8 * inner.a);
    }
    std::ranges::sort(used);
    EXPECT_EQ(used, sorted);
    if (law == "moe") {
      EXPECT_GT(hierarchies, 50);
    } else {
      EXPECT_EQ(systems.multiples.size(), systems.singles.size());
    }
  }
}

TEST(ObservedBinaries, MassiveStarsGetSanasOrbitsAndTheRestKroupas) {
  const StellarSystems systems =
      systems_of(kroupa_masses(40'000), {{"binary-distribution", "kroupa-sana"}, {"binary-fraction", "0.2"}});
  EXPECT_LT(std::ranges::max(systems.singles), 5);
  std::vector<double> ratios, heavy_periods, light_periods;
  for (const StellarSystem& system : systems.multiples) {
    (system.mass[0] > 5 ? heavy_periods : light_periods).push_back(orbit_of(system, 0).p);
    if (system.mass[0] > 5) ratios.push_back((system.mass[1] / system.mass[0] - 0.1) / 0.9);
  }
  EXPECT_LT(distance_from_uniform(ratios), uniform_limit);
  for (double& p : heavy_periods) p = 0.23 / 0.45 * (std::pow(p, 0.45) - std::pow(0.15, 0.45));
  EXPECT_LT(distance_from_uniform(heavy_periods), uniform_limit);
  EXPECT_NEAR(median(light_periods), 1 + std::sqrt(45 * std::expm1(0.4)), 0.15);
}

TEST(ObservedBinaries, AHierarchyInAModelHasItsOrbits) {
  const Typed typed{{"n", "300"},
                    {"imf", "salpeter"},
                    {"mass-range", "1,30"},
                    {"half-mass-radius", "1pc"},
                    {"binary-distribution", "moe"}};
  const StarTable stars = model(typed);
  ASSERT_EQ(stars.size(), 300);
  EXPECT_LT(norm(moments(stars).centre_of_mass) + norm(moments(stars).mean_velocity), 1e-12);
  // The heaviest star comes first, with its companions from the inside out.
  const Body pair = centre_of_mass(std::array{stars.body(0), stars.body(1)});
  const auto axis = [](const Body& one, const Body& other) {
    return semi_major_axis(norm(one.position - other.position), one.velocity - other.velocity,
                           G * (one.mass + other.mass));
  };
  EXPECT_GT(axis(stars.body(0), stars.body(1)), 0);
  EXPECT_GT(axis(pair, stars.body(2)), 2.8 * axis(stars.body(0), stars.body(1)));
  EXPECT_LT(axis(pair, stars.body(2)), 0.1);
}

TEST(ObservedBinaries, ARangeWithNoOrbitsIsRefused) {
  EXPECT_ERROR(
      InputError,
      systems_of({1, 1, 1, 1},
                 {{"binary-distribution", "sana"}, {"binary-fraction", "1"}, {"binary-axes", "1pc,2pc"}}),
      "widen --binary-axes");
}

}  // namespace
}  // namespace tucana::test
