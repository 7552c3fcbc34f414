// Systems of a few stars with default settings, against published and closed-form answers.

#include "engine/harness.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

using std::numbers::pi;

/// Without subsystems, and with short steps.
const Method reference = method::hermite6.scaled(0.125);

class FewBody : public testing::TestWithParam<Method> {
 protected:
  const Method& method = GetParam();
};
INSTANTIATE_TEST_SUITE_P(Subsystems, FewBody,
                         testing::Values(method::direct4, method::direct6, method::split4, method::split6,
                                         method::portable_split6),
                         testing::PrintToStringParamName());

TEST_P(FewBody, PythagoreanProblemEndsAsPublished) {
  StarTable stars;
  stars.add(3, {1, 3, 0}, {});
  stars.add(4, {-2, -1, 0}, {});
  stars.add(5, {1, -1, 0}, {});
  const auto engine = method.start(stars);
  const std::vector<Vec3> at_10{
      {0.7784804, 0.1413923, 0}, {-2.0250925, 0.0972194, 0}, {1.1529857, -0.1626109, 0}};
  EXPECT_LT(greatest_distance(advance_to(*engine, 10).position, at_10), 1e-7);
  const std::vector<Vec3> at_30{
      {0.8563405, 2.2870937, 0}, {-0.8779839, -0.8659638, 0}, {0.1885828, -0.6794851, 0}};
  EXPECT_LT(greatest_distance(advance_to(*engine, 30).position, at_30), 1e-6);

  const Sample end = advance_to(*engine, 100);
  EXPECT_LT(energy_error(stars, end), 1e-8);
  EXPECT_NEAR(norm(end.velocity[0]), 1.66778, 1e-3);
  EXPECT_NEAR(std::atan2(end.velocity[0].y, end.velocity[0].x) * 180 / pi, 71.40, 0.03);
  const Elements binary = elements(moved(stars, end), 1, 2);
  EXPECT_NEAR(binary.a, 0.552495, 5e-4);
  EXPECT_NEAR(norm(binary.e), 0.98871, 1e-4);

  // Once the third star has left, the binary costs nothing.
  advance_to(*engine, 1000);
  const std::uint64_t blocks = engine->counts().blocks;
  EXPECT_LT(energy_error(stars, advance_to(*engine, 1e5)), 1e-8);
  EXPECT_LT(engine->counts().blocks - blocks, 2000);
}

TEST_P(FewBody, FigureEightCloses) {
  const StarTable stars = figure_eight();
  const Sample end = evolve(method, stars, 6.32591398);
  EXPECT_LT(greatest_distance(end.position, stars.position), 6e-8);
  EXPECT_LT(energy_error(stars, end), 1e-11);
}

TEST_P(FewBody, PairFollowsKeplerAtNoCost) {
  for (const double e : {0.0, 1e-9, 0.5, 0.999, 0.999999, 1.0}) {
    for (const double share : {0.5, 1e-9, 0.0, 1.0}) {
      SCOPED_TRACE(fmt::format("e = {}, second mass {}", e, share));
      const Kepler orbit{.e = e};
      const StarTable stars = two_stars(tilted(orbit.at(), 1), share, {1000, 0, 0});
      const auto engine = method.start(stars);
      for (const double orbits : {0.3, 0.51, 100.0, 1000.2}) {
        const double time = orbits * orbit.period();
        const StarTable end = moved(stars, advance_to(*engine, time));
        EXPECT_LT(norm(relative(end, 0, 1).r - tilted(orbit.at(time), 1).r), 1e-8) << orbits;
        EXPECT_NEAR(elements(end, 0, 1).a, 1, 1e-9) << orbits;
      }
      EXPECT_LT(engine->counts().blocks, 1000);
    }
  }
}

TEST_P(FewBody, UnboundPairTurnsAsRutherfordSaysEvenHeadOn) {
  for (const double miss : {1e-2, 1e-7, 0.0}) {
    for (const double share : {0.5, 1e-9, 0.0}) {
      SCOPED_TRACE(fmt::format("missing by {}, second mass {}", miss, share));
      const StarTable stars = two_stars({{10, miss, 0}, {-1, 0, 0}}, share);
      const StarTable end = moved(stars, evolve(method, stars, 20));
      const Elements before = elements(stars, 0, 1), after = elements(end, 0, 1);
      EXPECT_NEAR(after.a / before.a, 1, 1e-8);
      EXPECT_LT(norm(after.e - before.e), 1e-8);
      EXPECT_GT(relative(end, 0, 1).v.x, 0.9);
    }
  }
}

TEST_P(FewBody, SoftenedPairObeysTheSoftenedForce) {
  for (const double softening : {1e-3, 0.3, 3.0}) {
    for (const double e : {0.3, 1.0}) {
      const StarTable stars = two_stars(Kepler{.e = e}.at(), 0.25);
      EXPECT_LT(greatest_distance(evolve(method.softened(softening), stars, 30).position,
                                  evolve(reference.softened(softening), stars, 30).position),
                1e-6)
          << "softening " << softening << ", e = " << e;
    }
  }
}

TEST_P(FewBody, FlybyChangesAPairAsDirectIntegrationSays) {
  for (const auto& [miss, speed] : {std::pair{6.0, 1.0}, {20.0, 3.0}, {300.0, 2.0}}) {
    SCOPED_TRACE(fmt::format("missing by {}", miss));
    StarTable stars = two_stars({{400, miss, 0}, {-speed, 0, 0}});
    const std::size_t partner = split_star(stars, 0, tilted(Kepler{0.5, 1, 0.5}.at(), 0.8), 0.3);
    const double time = 800 / speed;
    const Sample end = evolve(method, stars, time);
    const Elements found = elements(moved(stars, end), 0, partner),
                   expected = elements(moved(stars, evolve(reference, stars, time)), 0, partner);
    EXPECT_LT(norm(found.e - expected.e), 0.01 * norm(expected.e - elements(stars, 0, partner).e));
    EXPECT_NEAR(found.a, expected.a, 1e-6);
    EXPECT_LT(energy_error(stars, end), 1e-8);
  }
}

TEST(FewBodyDefaults, KozaiTripleReachesItsEccentricityAtItsPeriod) {
  StarTable stars;
  stars.add(2, {}, {});
  split_into_kozai_triple(stars, 0, 1);
  const auto engine = method::direct6.start(stars);
  for (const double peak : {15283, 45854}) {
    std::pair<double, double> greatest;
    for (int step = -40; step <= 40; ++step) {
      const double time = peak + 20 * step;
      const StarTable now = moved(stars, advance_to(*engine, time));
      greatest = std::max(greatest, {norm(elements(now, 0, 2).e), time});
    }
    EXPECT_NEAR(greatest.first, 0.8779, 2e-4);
    EXPECT_NEAR(greatest.second, peak, 200);
  }
  EXPECT_LT(energy_error(stars, advance_to(*engine, 47000)), 1e-8);
}

TEST(FewBodyDefaults, SunKeepsItsPlanets) {
  struct Planet {
    double mass, a, e, inclination;
  };
  StarTable stars;
  stars.add(1, {}, {});
  for (const Planet& planet : {Planet{1.66e-7, 0.387, 0.206, 0.122},
                               {2.45e-6, 0.723, 0.007, 0.059},
                               {3.04e-6, 1, 0.017, 0},
                               {3.23e-7, 1.524, 0.093, 0.032},
                               {9.55e-4, 5.203, 0.048, 0.023},
                               {2.86e-4, 9.537, 0.054, 0.043},
                               {4.37e-5, 19.19, 0.047, 0.013},
                               {5.15e-5, 30.07, 0.009, 0.031}}) {
    const auto [r, v] = tilted(Kepler{1 + planet.mass, planet.a, planet.e}.at(100), planet.inclination);
    stars.add(planet.mass, r, v);
  }
  constexpr double year = 2 * pi;
  const auto engine = method::direct6.start(stars);
  EXPECT_LT(
      greatest_distance(advance_to(*engine, 5 * year).position, evolve(reference, stars, 5 * year).position),
      1e-7);
  const Sample end = advance_to(*engine, 250 * year);
  EXPECT_LT(energy_error(stars, end), 1e-10);
  EXPECT_NEAR(elements(moved(stars, end), 0, 1).a, 0.387, 1e-5);
}

TEST(FewBodyDefaults, SmallClustersKeepTheirEnergyUntilTheyHaveFallenApart) {
  for (const std::size_t n : {3, 4, 6, 16}) {
    for (const double virial_ratio : {0.0, 0.5}) {
      const StarTable stars =
          model({.n = n, .virial_ratio = virial_ratio, .imf = Imf::salpeter, .mass_range = Range{1, 30}});
      EXPECT_LT(energy_error(stars, evolve(method::direct6, stars, 60)), 1e-7)
          << n << " stars, virial ratio " << virial_ratio;
    }
  }
}

}  // namespace
}  // namespace tucana::test
