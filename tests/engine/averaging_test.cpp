// Tight pairs that a direct integration averages over their orbits, beside steps that follow every star.

#include "subsystems/averaging.hpp"

#include "subsystems/direct.hpp"
#include "subsystems/regularised.hpp"
#include "support/hierarchies.hpp"

namespace tucana::test {
namespace {

class AveragedPairs : public RandomOrbits {
 protected:
  Hierarchy pair_at(int row, double mass, double share, double a, double e) {
    return joined(star(row, mass * (1 - share)), star(row + 1, mass * share), anywhere_on({mass, a, e}));
  }

  Hierarchy around(const Hierarchy& first, const Hierarchy& second, double a, double e) {
    return joined(first, second, anywhere_on({first.mass + second.mass, a, e}));
  }
};

double distance(const Orbit& one, const Orbit& other) {
  return norm(one.ellipse.e - other.ellipse.e) + norm(one.ellipse.j - other.ellipse.j);
}

/// The orbit of the first two stars.
Orbit first_orbit(std::span<const Member> stars) { return pair_of(stars[0], stars[1]).value().orbit; }

TEST_F(AveragedPairs, MultipolesAreTheMeanPotentialOfTwoStars) {
  for (int trial = 0; trial < 50; ++trial) {
    const Hierarchy pair = pair_at(0, 1, random.uniform(), 1, 0.9 * random.uniform());
    const Vec3 R = 30 * random.direction();
    constexpr int samples = 2000;
    double expected = 1 / norm(R);
    Orbit orbit = pair.orbit;
    for (int k = 0; k < samples; ++k, orbit.advance(orbit.period() / samples)) {
      for (const Member& one : stars_at(pair, orbit.separation()))
        expected -= one.mass / norm(R - one.position) / samples;
    }
    const auto [e, j] = pair.orbit.ellipse;
    const double found = Multipoles(pair).potential(e, j, R / norm(R), 1 / norm(R)).value;
    // That is the size of the first term that is left out.
    EXPECT_NEAR(found, expected / pair.reduced_mass(), std::pow(orbit.apocentre() / 30, 5) / 30) << trial;
  }
}

TEST_F(AveragedPairs, GradientsAreThoseOfTheMeanPotential) {
  for (int trial = 0; trial < 50; ++trial) {
    const Hierarchy pair = pair_at(0, 1, random.uniform(), 1, random.uniform());
    const auto at = [&](Vec3 e, Vec3 j, Vec3 R) {
      return Multipoles(pair).potential(e, j, R / norm(R), 1 / norm(R));
    };
    const auto [e, j] = pair.orbit.ellipse;
    const Vec3 R = 3 * random.direction(), step = 1e-5 * random.direction();
    const auto phi = at(e, j, R);
    EXPECT_NEAR(at(e + step, j, R).value - at(e - step, j, R).value, 2 * dot(phi.along_e, step), 1e-13);
    EXPECT_NEAR(at(e, j + step, R).value - at(e, j - step, R).value, 2 * dot(phi.along_j, step), 1e-13);
    EXPECT_NEAR(at(e, j, R + step).value - at(e, j, R - step).value, 2 * dot(phi.along_R, step), 1e-13);
  }
}

TEST_F(AveragedPairs, ResolvingUndoesItAndNeitherChangesTheEnergy) {
  for (int trial = 0; trial < 20000; ++trial) {
    const double share = std::array{0.5, 0.1, 1e-6, 0.0}[trial % 4], e = 1 - std::pow(1e-4, random.uniform());
    const Hierarchy triple = around(pair_at(0, 1, share, 1, e), star(2, 1), 40, 0.1);
    const std::vector<Member> given = resolve(triple, {});
    const double rounding = 1e-12 / std::pow(std::min(norm(given[1].position - given[0].position), 1.0), 2);
    AveragedBodies mean{.bodies = given};
    mean.average(0, {});
    ASSERT_EQ(mean.bodies.size(), 2);
    ASSERT_NEAR(mean.energy() / energy_of(given, 0), 1, rounding) << trial;
    mean.resolve_last({});
    ASSERT_NEAR(energy_of(mean.bodies, 0) / energy_of(given, 0), 1, rounding) << trial;
    for (std::size_t k = 0; k < given.size(); ++k)
      ASSERT_LT(norm(mean.bodies[k].position - given[k].position), 1e-4) << trial;
  }
}

/// The closer pericentre is too close for the map, which hands that stretch over to regularised steps.
TEST_F(AveragedPairs, BinaryComesThroughAnEccentricOuterOrbitAsATrueOneDoes) {
  for (const auto& [share, third_mass, q] :
       {std::tuple{0.4, 0.2, 8.0}, {0.0, 0.2, 8.0}, {0.4, 0.02, 3.5}, {0.0, 0.02, 3.5}}) {
    const Hierarchy pair = joined(star(0, 1 - share), star(1, share), anywhere_on({1, 1, 0.4}));
    const Kepler outer{1 + third_mass, 150, 1 - q / 150};
    const Hierarchy triple = joined(pair, star(2, third_mass), random_turn()(outer.at()));
    const DirectRun run = integrate(triple, outer.period(), Stopping::never, Tolerances::of(1, 0), {});
    RegularisedSystem exact(resolve(triple, {}), 0, 1e-13);
    exact.advance(outer.period());

    const Orbit found = rejoin(triple, run.stars).value().parts[0].orbit,
                expected = rejoin(triple, exact.stars()).value().parts[0].orbit;
    SCOPED_TRACE(testing::Message() << share << " " << q);
    EXPECT_LT(distance(found, expected), 0.01 * distance(expected, pair.orbit));
    EXPECT_NEAR(found.a, expected.a, 1e-5);
    EXPECT_LT(norm(found.separation().r - expected.separation().r), 0.1) << "after 1,700 orbits";
    EXPECT_NEAR(energy_of(run.stars, 0) / triple.total_energy(), 1, 1e-8);
    EXPECT_LT(run.pair_forces, 0.15 * exact.pair_forces());
  }
}

TEST_F(AveragedPairs, TightPairOfAQuadrupleEndsOnItsTrueOrbitForAFractionOfTheCost) {
  for (int trial = 0; trial < 4; ++trial) {
    const Hierarchy tight = pair_at(0, 1, 0.3, 1, 0.5);
    const Hierarchy whole = trial % 2 == 0
                                ? around(tight, pair_at(2, 1, 0.4, 20, 0.3), 120, 0.3)
                                : around(around(tight, star(2, 0.5), 60, 0.4), star(3, 0.3), 400, 0.2);
    const double time = 3e4;
    const DirectRun run = integrate(whole, time, Stopping::never, Tolerances::of(1, 0), {});
    RegularisedSystem exact(resolve(whole, {}), 0, 1e-13);
    exact.advance(time);

    SCOPED_TRACE(trial);
    const Orbit found = first_orbit(run.stars), expected = first_orbit(exact.stars());
    EXPECT_LT(distance(found, expected), 0.01 * distance(expected, tight.orbit));
    EXPECT_NEAR(found.a, expected.a, 1e-4);
    EXPECT_LT(norm(run.stars[3].position - exact.stars()[3].position), 0.01);
    EXPECT_NEAR(energy_of(run.stars, 0) / whole.total_energy(), 1, 1e-9);
    EXPECT_LT(run.pair_forces, 0.1 * exact.pair_forces());
  }
}

/// The mean e keeps relativity's periodic terms, which are some tens of M / (c^2 a).
TEST_F(AveragedPairs, RelativisticPairPrecessesAsItsTwoStarsDo) {
  const Hierarchy triple = around(pair_at(0, 1, 0.4, 1, 0.5), star(2, 1), 50, 0.3);
  for (const double c : {200, 400}) {
    const Relativity terms{.first = true, .light_speed = c};
    const double time = c * c / 4;  // for one radian
    const DirectRun run = integrate(triple, time, Stopping::never, Tolerances::of(1, 0), terms);
    RegularisedSystem exact(resolve(triple, {}), 0, 1e-13, terms);
    exact.advance(time);

    SCOPED_TRACE(c);
    const Orbit expected = first_orbit(exact.stars());
    EXPECT_GT(distance(expected, triple.parts[0].orbit), 0.3);
    EXPECT_LT(distance(first_orbit(run.stars), expected), 100 / (c * c));
    EXPECT_NEAR((energy_of(run.stars, 0) + run.lost_energy) / triple.total_energy(), 1, 1e-9);
    EXPECT_LT(run.pair_forces, 0.1 * exact.pair_forces());
  }
}

TEST_F(AveragedPairs, RunStopsJustBeforeAKozaiCycleBringsAnAveragedPairIntoContact) {
  const auto large = [](int row) { return Hierarchy{.star = row, .mass = 0.5, .radius = 0.02}; };
  const Hierarchy pair = joined(large(0), large(1), {{1.1, 0, 0}, {0, 0, 0.9}});
  const Hierarchy triple = joined(pair, star(2, 1), {{0, 40, 0}, {std::sqrt(0.05), 0, 0}});
  const DirectRun run = integrate(triple, 1e7, Stopping::at_a_change, Tolerances::of(1, 0), {});
  ASSERT_LT(run.duration, 1e7);
  EXPECT_NEAR(first_orbit(run.stars).pericentre(), 0.04, 1e-3);
}

/// The inner orbit's quadrupole is slight, as a planet's is, but the heavy star is about to take that planet.
TEST_F(AveragedPairs, RunStopsAtOnceIfATideIsStrongerThanAPartsOwnForce) {
  const Hierarchy part = around(star(0, 0.15), star(1, 1e-3), 1, 0);
  const Hierarchy whole = around(part, star(2, 1), 2, 0);
  EXPECT_EQ(integrate(whole, 1, Stopping::at_a_change, Tolerances::of(1, 0), {}).duration, 0);
}

}  // namespace
}  // namespace tucana::test
