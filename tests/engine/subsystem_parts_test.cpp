// What subsystems are made of, without a device: orbits, hierarchies, secular motion and regularised steps.

#include <gtest/gtest.h>

#include "core/random.hpp"
#include "subsystems/first_subsystems.hpp"
#include "subsystems/regularised.hpp"
#include "subsystems/secular.hpp"
#include "subsystems/subsystem_table.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

constexpr std::array eccentricities{0.0, 1e-15, 1e-12, 1e-7, 0.3, 0.5, 0.9, 0.999999, 1 - 1e-12, 1.0};

class GroupParts : public testing::Test {
 protected:
  /// Any rotation.
  auto random_turn() {
    const Vec3 x = random.direction(), across = cross(x, random.direction()), y = across / norm(across);
    return [x, y](Relative state) {
      const auto turn = [&](Vec3 u) { return u.x * x + u.y * y + u.z * cross(x, y); };
      return Separation{turn(state.r), turn(state.v)};
    };
  }

  Separation anywhere_on(const Kepler& orbit) {
    return random_turn()(orbit.at(orbit.period() * random.uniform()));
  }

  Random random{1, Random::Stream::binaries};
};

Hierarchy star(int row, double mass) { return {.star = row, .mass = mass}; }

Hierarchy joined(const Hierarchy& first, const Hierarchy& second, Separation state) {
  return join({&first}, {&second, state.r, state.v}, {}).value();
}

/// Of mean orbits.
Vec3 angular_momentum(const Hierarchy& hierarchy) {
  if (hierarchy.is_star()) return {};
  const Orbit& orbit = hierarchy.orbit;
  return hierarchy.reduced_mass() * std::sqrt(orbit.mass * orbit.a) * orbit.ellipse.j +
         angular_momentum(hierarchy.parts[0]) + angular_momentum(hierarchy.parts[1]);
}

std::vector<Member> members_of(const StarTable& stars) {
  std::vector<Member> members;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    members.push_back({{stars.mass[i], stars.position[i], stars.velocity[i]}, static_cast<int>(i)});
  }
  return members;
}

TEST_F(GroupParts, OrbitPassesThroughItsStateAndFollowsKepler) {
  for (const double e : eccentricities) {
    for (int trial = 0; trial < 200; ++trial) {
      const Kepler kepler{std::exp(5 * random.normal()), std::exp(5 * random.normal()), e};
      const auto turn = random_turn();
      double time = trial == 0 ? 0 : kepler.period() * random.uniform();
      Orbit orbit = Orbit::through(turn(kepler.at(time)), kepler.mass).value();
      for (const double orbits : {0.0, 3 * random.uniform()}) {
        orbit.advance(orbits * kepler.period());
        const Separation expected = turn(kepler.at(time += orbits * kepler.period()));
        ASSERT_LT(norm(orbit.separation().r - expected.r), 1e-9 * kepler.a) << "e = " << e;
        ASSERT_LT(norm(orbit.separation().v - expected.v),
                  1e-8 * (norm(expected.v) + std::sqrt(kepler.mass / kepler.a)))
            << "e = " << e;
      }
    }
  }
}

TEST_F(GroupParts, OnlyBoundBodiesHaveAnOrbit) {
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {0, 1, 0}}, 1));
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {0, 3, 0}}, 1));
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {}}, 0));
  EXPECT_FALSE(Orbit::through({{}, {0, 1, 0}}, 1));
}

TEST_F(GroupParts, SplitUndoesJoinBesideAnotherStar) {
  for (const double e : eccentricities) {
    const Hierarchy first = star(0, 0.7), second = star(1, 0.3), third = star(2, 2);
    const Separation state = anywhere_on({.e = e});
    const std::array others{Placed{&third, 20 * random.direction()}};
    const Hierarchy both = join({&first}, {&second, state.r, state.v}, others).value();
    const auto [one, other] = split({&both, 0.3 * state.r, 0.3 * state.v}, others);
    EXPECT_LT(norm(one.position) + norm(other.position - state.r), 1e-10) << e;
    EXPECT_LT(norm(one.velocity) + norm(other.velocity - state.v), 1e-10) << e;
  }
}

TEST_F(GroupParts, StarsOfAHierarchyAlwaysHaveItsEnergyAndItKeepsItsAngularMomentum) {
  for (int trial = 0; trial < 60; ++trial) {
    const auto pair = [&](int row) {
      const double share = random.uniform();
      return joined(star(row, share), star(row + 1, 1 - share), anywhere_on({1, 1, random.uniform()}));
    };
    Hierarchy whole =
        joined(pair(0), trial % 2 == 0 ? pair(2) : star(2, 1), anywhere_on({2, 20, 0.5 * random.uniform()}));
    if (trial % 3 == 0) whole = joined(star(4, 1), whole, anywhere_on({3, 300, 0.3}));
    const double energy = whole.total_energy();
    const Vec3 spin = angular_momentum(whole);
    for (int look = 0; look < 10; ++look) {
      const std::vector<Member> stars = resolve(whole, {});
      ASSERT_NEAR(energy_of(stars, 0) / energy, 1, 1e-10) << "trial " << trial;
      ASSERT_LT(norm(centre_of_mass(std::vector<Body>(stars.begin(), stars.end())).position), 1e-12);
      evolve(whole, 1e4 * random.uniform(), INFINITY);
    }
    EXPECT_LT(norm(angular_momentum(whole) - spin), 1e-6 * norm(spin)) << "trial " << trial;
  }
}

/// Inclined by 70 degrees to the xy plane, with e = 0.1.
Hierarchy kozai_pair() {
  return joined(star(0, 0.5), star(1, 0.5), {{0, 0.307818129, 0.845723359}, {-1.105541597, 0, 0}});
}

/// The greatest eccentricity of the innermost orbit from now to `end`, and its time.
std::pair<double, double> greatest_inner_e(Hierarchy& whole, double end) {
  const Hierarchy* inner = &whole;
  while (!inner->parts[0].is_star()) inner = inner->parts.data();
  std::pair<double, double> greatest;
  constexpr int steps = 10000;
  for (int step = 1; step <= steps; ++step) {
    evolve(whole, end / steps, INFINITY);
    greatest = std::max(greatest, {inner->orbit.eccentricity(), end * step / steps});
  }
  return greatest;
}

TEST_F(GroupParts, KozaiCycleIsThatOfQuadrupoleTheory) {
  Hierarchy triple = joined(kozai_pair(), star(2, 1), {{20, 0, 0}, {0, 0.316227766, 0}});
  const auto [e, time] = greatest_inner_e(triple, 30000);
  EXPECT_NEAR(e, 0.8758, 1e-4);
  EXPECT_NEAR(2 * time, 30686, 10);
}

TEST_F(GroupParts, MasslessPlanetDoesNotShieldAPairFromItsCompanion) {
  const Hierarchy with_planet = joined(kozai_pair(), star(2, 0), {{4, 0, 0}, {0, 0.5, 0}});
  Hierarchy whole = joined(with_planet, star(3, 1), {{20, 0, 0}, {0, 0.316227766, 0}});
  EXPECT_NEAR(greatest_inner_e(whole, 30000).first, 0.8758, 1e-4);
}

TEST_F(GroupParts, ForeseesTheNarrowPeakOfAKozaiCycle) {
  const double tilt = std::numbers::pi / 2 - 0.01;
  const Relative inner = tilted(Kepler{.e = 0.01}.at(), tilt);
  const Hierarchy pair = joined(star(0, 1), star(1, 1e-9), {inner.r, inner.v});
  const Hierarchy whole = joined(pair, star(2, 1), {{20, 0, 0}, {0, 0.316227766, 0}});
  const Orbit peak = at_most_eccentric(whole, {}).back().orbit;
  EXPECT_NEAR(norm(peak.ellipse.j) / (std::sqrt(5.0 / 3) * std::cos(tilt)), 1, 0.1);
  // Precession lifts it, however fast it becomes there.
  const Orbit lifted = at_most_eccentric(whole, {.first = true, .light_speed = 600}).back().orbit;
  EXPECT_GT(lifted.pericentre(), 2 * peak.pericentre());
  EXPECT_LT(lifted.pericentre(), 0.01);
}

TEST_F(GroupParts, BothPairsOfAQuadrupleAreKnownAsBinariesFromTheStart) {
  StarTable stars = two_stars(Kepler{1, 1e-3}.at());
  for (const std::size_t row : {0, 1}) split_star(stars, row, Kepler{0.5, 1e-4}.at());
  while (stars.size() < 30) stars.add(1, 10 * random.direction(), random.normal_vector());
  SubsystemTable table(stars, false);
  find_first_subsystems(table, stars, 1, {.stars = stars.size(), .tolerance = 1e-13, .longest_period = 1});
  ASSERT_EQ(table.subsystems().at(table.number_of(0)).rows().size(), 4);
  EXPECT_EQ(table.binaries.bonds.at(0).partner, 2);
  EXPECT_EQ(table.binaries.bonds.at(1).partner, 3);
}

TEST_F(GroupParts, RegularisedPairFollowsKepler) {
  for (const double e : eccentricities) {
    for (const double share : {0.5, 1e-9, 0.0}) {
      const Kepler kepler{.e = e};
      RegularisedSystem system(members_of(two_stars(kepler.at(), share)), 0, 1e-13);
      const double time = (10 + 0.4 * random.uniform()) * kepler.period();
      system.advance(time);
      const std::vector<Member> stars = system.stars();
      EXPECT_LT(norm(stars[1].position - stars[0].position - kepler.at(time).r), 1e-8)
          << "e = " << e << ", second mass " << share;
    }
  }
}

TEST_F(GroupParts, RegularisedStarsSwingHarmonicallyDeepInsideTheirSoftening) {
  RegularisedSystem system(members_of(two_stars({{1e-6, 0, 0}, {}})), 1, 1e-13);
  system.advance(20);
  const std::vector<Member> stars = system.stars();
  EXPECT_NEAR(stars[1].position.x - stars[0].position.x, 1e-6 * std::cos(20), 1e-15);
}

TEST_F(GroupParts, RegularisedStarsKeepTheirEnergyAndRetraceTheirPaths) {
  for (int trial = 0; trial < 40; ++trial) {
    StarTable given;
    for (int k = 0; k < 3 + trial % 5; ++k) {
      given.add(k == 2 && trial % 4 == 0 ? 0 : random.uniform(), random.normal_vector(),
                0.2 * random.normal_vector());
    }
    const double softening = trial % 3 == 0 ? 0.01 : 0;
    RegularisedSystem system(members_of(given), softening, 1e-13);
    const std::vector<Member> start = system.stars();
    system.advance(2);
    EXPECT_NEAR(energy_of(system.stars(), softening) / energy_of(start, softening), 1, 1e-10) << trial;
    std::vector<Member> back = system.stars();
    for (Member& member : back) member.velocity *= -1;
    RegularisedSystem reversed(back, softening, 1e-13);
    reversed.advance(2);
    back = reversed.stars();
    for (std::size_t k = 0; k < back.size(); ++k) {
      EXPECT_LT(norm(back[k].position - start[k].position), 1e-7) << trial;
    }
  }
}

}  // namespace
}  // namespace tucana::test
