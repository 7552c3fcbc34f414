// What subsystems are made of, without a device: orbits, hierarchies, secular motion and regularised steps.

#include <gtest/gtest.h>

#include "subsystems/first_subsystems.hpp"
#include "subsystems/formation.hpp"
#include "subsystems/planetary.hpp"
#include "subsystems/regularised.hpp"
#include "subsystems/relativity.hpp"
#include "subsystems/secular.hpp"
#include "subsystems/subsystem_table.hpp"
#include "subsystems/triple.hpp"
#include "support/hierarchies.hpp"
#include "support/members.hpp"

namespace tucana::test {
namespace {

constexpr std::array eccentricities{0.0, 1e-15, 1e-12, 1e-7, 0.3, 0.5, 0.9, 0.999999, 1 - 1e-12, 1.0};

using SubsystemParts = RandomOrbits;

/// Of mean orbits.
Vec3 angular_momentum(const Hierarchy& hierarchy) {
  if (hierarchy.is_star()) return {};
  const Orbit& orbit = hierarchy.orbit;
  return hierarchy.reduced_mass() * std::sqrt(orbit.mass * orbit.a) * orbit.ellipse.j +
         angular_momentum(hierarchy.parts[0]) + angular_momentum(hierarchy.parts[1]);
}

TEST_F(SubsystemParts, OrbitPassesThroughItsStateAndFollowsKepler) {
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

TEST_F(SubsystemParts, OnlyBoundBodiesHaveAnOrbit) {
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {0, 1, 0}}, 1));
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {0, 3, 0}}, 1));
  EXPECT_FALSE(Orbit::through({{2, 0, 0}, {}}, 0));
  EXPECT_FALSE(Orbit::through({{}, {0, 1, 0}}, 1));
}

TEST_F(SubsystemParts, SplitUndoesJoinBesideAnotherStar) {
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

TEST_F(SubsystemParts, SplitKeepsTheEnergyOfAPairThatFillsItsRocheLobe) {
  const Hierarchy first = star(0, 0.9), second = star(1, 0.1), third = star(2, 1);
  for (int trial = 0; trial < 300; ++trial) {
    const std::array others{Placed{&third, 2.5 * random.direction()}};
    const Hierarchy both = joined(first, second, anywhere_on({.e = 0.9}));
    const auto [one, other] = split({&both}, others);
    const std::vector<Member> stars{{one.placed().body()}, {other.placed().body()}, {others[0].body()}};
    EXPECT_NEAR(energy_of(stars, 0), both.total_energy() + mutual_energy(both, third, others[0].position),
                1e-9)
        << trial;
  }
}

TEST_F(SubsystemParts, StarsOfAHierarchyAlwaysHaveItsEnergyAndItKeepsItsAngularMomentum) {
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
      evolve(whole, 1e4 * random.uniform(), Cycles::all);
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
    evolve(whole, end / steps, Cycles::all);
    greatest = std::max(greatest, {inner->orbit.eccentricity(), end * step / steps});
  }
  return greatest;
}

/// So wide a triple has no more than the quadrupole, whose greatest eccentricity has a closed form.
TEST_F(SubsystemParts, KozaiCycleOfAWideTripleIsThatOfQuadrupoleTheory) {
  Hierarchy triple = joined(kozai_pair(), star(2, 1), {{2e6, 0, 0}, {0, 1e-3, 0}});
  const double cos_i = std::cos(70 * std::numbers::pi / 180), jz2 = 0.99 * cos_i * cos_i;
  // The cycle starts from omega = 90 degrees.
  const double greatest_e2 = 1 - 5.0 / 3 * jz2 / 0.99;
  EXPECT_NEAR(greatest_inner_e(triple, 3e19).first, std::sqrt(greatest_e2), 2e-4);
}

TEST_F(SubsystemParts, MasslessPlanetDoesNotShieldAPairFromItsCompanion) {
  const Separation companion{{20, 0, 0}, {0, 0.316227766, 0}};
  Hierarchy alone = joined(kozai_pair(), star(3, 1), companion);
  Hierarchy whole = joined(joined(kozai_pair(), star(2, 0), {{4, 0, 0}, {0, 0.5, 0}}), star(3, 1), companion);
  EXPECT_NEAR(greatest_inner_e(whole, 30000).first, greatest_inner_e(alone, 30000).first, 1e-6);
}

/// Each term counts here: without the octupole, Brown's term or the periodic terms, the errors are ten times
/// as large or more.
TEST_F(SubsystemParts, SecularEquationsFollowADirectIntegration) {
  for (int trial = 0; trial < 6; ++trial) {
    const Hierarchy pair =
        joined(star(0, 0.9), star(1, 0.1), anywhere_on({1, 1, 0.1 + 0.5 * random.uniform()}));
    const Separation outer = anywhere_on({2, 30, 0.5});
    const Hierarchy triple =
        trial % 2 == 0 ? joined(pair, star(2, 1), outer) : joined(star(2, 1), pair, outer);
    const double time = 2e4;  // a time scale of the cycles
    const DirectRun run = integrate(triple, time, Stopping::never, Tolerances::of(1.5, 0), {});
    Hierarchy mean = with_mean_elements(triple);
    evolve(mean, time, Cycles::all);
    const auto inner = [trial](const Hierarchy& whole) { return whole.parts[trial % 2].orbit.ellipse; };
    const shared::Ellipse found = inner(with_osculating_elements(mean)),
                          expected = inner(rejoin(triple, run.stars).value());
    EXPECT_GT(norm(expected.j - inner(triple).j), 0.1) << trial;
    EXPECT_LT(norm(found.e - expected.e) + norm(found.j - expected.j), 1e-2) << trial;
  }
}

TEST_F(SubsystemParts, ForecastStopsShortOfAContactAtTheNarrowPeakOfACycle) {
  const Relative inner = tilted(Kepler{.e = 0.01}.at(), std::numbers::pi / 2 - 0.01);
  // The peak has j = sqrt(5 / 3) cos i, and so a pericentre of 8.3e-5.
  const auto ahead = [&](double radius, const Relativity& terms) {
    const Hierarchy pair =
        joined({.star = 0, .mass = 1, .radius = radius}, star(1, 1e-9), {inner.r, inner.v});
    return forecast(joined(pair, star(2, 1), {{2000, 0, 0}, {0, 0.0316227766, 0}}), 1e14, terms, true);
  };
  EXPECT_EQ(ahead(7.5e-5, {}).cycles, Cycles::skipped);
  EXPECT_LT(ahead(9e-5, {}).duration, 4e10);
  // Precession lifts the peak, however fast it becomes there.
  EXPECT_EQ(ahead(9e-5, {.first = true, .light_speed = 6e5}).cycles, Cycles::skipped);
}

TEST_F(SubsystemParts, RejoinUndoesResolve) {
  const auto pair = [&](int row, double share) {
    return joined(star(row, 1 - share), star(row + 1, share), anywhere_on({1, 1, 0.5}));
  };
  for (const double share : {0.4, 1e-12, 0.0}) {
    const Hierarchy whole = joined(joined(pair(0, share), pair(2, 0.3), anywhere_on({2, 10, 0.3})),
                                   star(4, share), anywhere_on({2, 50, 0.1}));
    std::vector<Member> stars = resolve(whole, {});
    for (Member& member : stars) member.velocity += 1e-3 * (random.direction() - Vec3{0, 0, 1});
    const std::vector<Member> again = resolve(rejoin(whole, stars).value(), {});
    for (std::size_t k = 1; k < stars.size(); ++k) {
      EXPECT_LT(norm(again[k].position - again[0].position - (stars[k].position - stars[0].position)), 1e-10);
      EXPECT_LT(norm(again[k].velocity - again[0].velocity - (stars[k].velocity - stars[0].velocity)), 1e-10);
    }
  }
}

TEST_F(SubsystemParts, PlanetaryMapAgreesWithRegularisedSteps) {
  StarTable stars;
  stars.add(1, {}, {});
  for (const auto& [mass, a, e] :
       {std::tuple{1e-3, 5.2, 0.05}, {0.0, 14.0, 0.1}, {3e-4, 9.5, 0.05}, {1e-6, 1.0, 0.4}}) {
    const auto [r, v] = tilted(Kepler{1 + mass, a, e}.at(100 * random.uniform()), 0.1 * random.normal());
    stars.add(mass, r, v);
  }
  PlanetarySystem planets(members_of(stars), Tolerances::of(1, 0).planetary_step);
  RegularisedSystem exact(members_of(stars), 0, 1e-13);
  ASSERT_EQ(planets.advance(600), 600);
  exact.advance(600);
  for (std::size_t k = 0; k < stars.size(); ++k)
    EXPECT_LT(norm(planets.stars()[k].position - exact.stars()[k].position), 1e-5) << k;

  stars.add(0, {5, 0, 0}, {0, 0.45, 0});
  EXPECT_EQ(PlanetarySystem(members_of(stars), 1e-3).advance(1), 0) << "it crosses a planet's orbit";
}

TEST_F(SubsystemParts, MasslessPlanetCirclesItsStarAndNotTheBarycentreWithADistantGiant) {
  const Hierarchy pair = joined(star(0, 1), star(1, 0), anywhere_on({1, 1, 0.5}));
  const std::vector<Member> stars = resolve(joined(pair, star(2, 0.005), anywhere_on({1.005, 200, 0.5})), {});
  PlanetarySystem planets(stars, Tolerances::of(1, 0).planetary_step);
  RegularisedSystem exact(stars, 0, 1e-13);
  ASSERT_EQ(planets.advance(600), 600);
  exact.advance(600);
  EXPECT_LT(norm(planets.stars()[1].position - exact.stars()[1].position), 1e-6);
}

TEST_F(SubsystemParts, TripleMapAgreesWithRegularisedSteps) {
  Tolerances never_averaging = Tolerances::of(1, 0);
  never_averaging.averaged_tide = 0;
  for (const auto& [share, e] : {std::pair{0.4, 0.1}, {0.5, 0.999}, {0.0, 0.6}}) {
    const Hierarchy pair = joined(star(0, 1 - share), star(1, share), anywhere_on({1, 1, e}));
    const Separation outer = anywhere_on({1.5, 25, 0.6});
    for (const Hierarchy& triple : {joined(pair, star(2, 0.5), outer), joined(star(2, 0.5), pair, outer)}) {
      const std::vector<Member> stars = resolve(triple, {});
      HierarchicalTriple map(triple, stars, never_averaging);
      RegularisedSystem exact(stars, 0, 1e-13);
      ASSERT_EQ(map.advance(1000), 1000);
      exact.advance(1000);
      for (std::size_t k = 0; k < stars.size(); ++k)
        EXPECT_LT(norm(map.stars()[k].position - exact.stars()[k].position), 1e-4) << share << " " << k;
      EXPECT_NEAR(energy_of(map.stars(), 0) / energy_of(stars, 0), 1, 1e-8);
    }
  }
}

TEST_F(SubsystemParts, TripleMapFollowsPrecessionAndRadiationAsRegularisedStepsDo) {
  for (const Relativity& terms : {Relativity{.radiation = true, .light_speed = 60},
                                  Relativity{.first = true, .second = true, .light_speed = 300}}) {
    const Relative inner = tilted(Kepler{.e = 0.4}.at(), 0.4), outer = Kepler{1.1, 9, 0.1}.at();
    const Hierarchy pair = joined(star(0, 0.6), star(1, 0.4), {inner.r, inner.v});
    const Hierarchy triple = joined(pair, star(2, 0.1), {outer.r, outer.v});
    const double time = 3e4;
    HierarchicalTriple map(triple, resolve(triple, {}), Tolerances::of(1, 0), terms);
    ASSERT_EQ(map.advance(time), time);
    RegularisedSystem exact(resolve(triple, {}), 0, 1e-13, terms), newtonian(resolve(triple, {}), 0, 1e-13);
    exact.advance(time);
    newtonian.advance(time);

    const auto distance = [&](const std::vector<Member>& stars) {
      const Hierarchy one = rejoin(triple, stars).value().parts[0],
                      other = rejoin(triple, exact.stars()).value().parts[0];
      return terms.radiation ? std::abs(one.specific_energy - other.specific_energy)
                             : norm(one.orbit.ellipse.e - other.orbit.ellipse.e);
    };
    SCOPED_TRACE(terms.light_speed);
    EXPECT_LT(distance(map.stars()), 0.003 * distance(newtonian.stars()));
    EXPECT_NEAR((energy_of(map.stars(), 0) + map.lost_energy()) / triple.total_energy(), 1, 1e-6);
  }
}

/// The planet does not radiate. Each orbit of its star is shared between the map and other steps.
TEST_F(SubsystemParts, OuterOrbitOfATripleRadiatesOnceWhicheverStepsTakeItsPericentre) {
  const Relativity terms{.radiation = true, .light_speed = 100};
  for (const double q : {5.0, 12.0}) {
    const Relative inner = Kepler{}.at(), outer = Kepler{1.1, 30, 1 - q / 30}.at();
    const Hierarchy pair = joined(star(0, 1), star(1, 0), {inner.r, inner.v});
    const Hierarchy triple = joined(pair, star(2, 0.1), {outer.r, outer.v});
    const double time = 10 * triple.orbit.period();
    const DirectRun run = integrate(triple, time, Stopping::never, Tolerances::of(1, 0), terms);
    const double peters = triple.binding_energy() * decay_rate(triple, terms) * time;
    EXPECT_NEAR(run.lost_energy / peters, 1, 0.1) << q;
  }
}

TEST_F(SubsystemParts, CloseTripleKeepsItsEnergyThroughManyPassagesBesideAnEccentricBinary) {
  for (int trial = 0; trial < 24; ++trial) {
    const Hierarchy pair = joined(star(0, 0.08), star(1, 0.92), anywhere_on({1, 1, 0.9}));
    const Hierarchy triple =
        joined(pair, star(2, 0.6), anywhere_on({1.6, 27, 0.7 + 0.15 * random.uniform()}));
    const DirectRun run =
        integrate(triple, 32 * triple.orbit.period(), Stopping::at_a_change, Tolerances::of(1, 0), {});
    EXPECT_NEAR(energy_of(run.stars, 0) / triple.total_energy(), 1, 1e-6) << trial;
  }
}

TEST_F(SubsystemParts, TripleKeepsItsEnergyWhileAThirdStarOfAnyMassTearsItsBinary) {
  for (int trial = 0; trial < 2000; ++trial) {
    const double third_mass = std::pow(10, 8 * random.uniform() - 5),
                 share = std::pow(10, -5 * random.uniform()) / 2;
    const Hierarchy pair =
        joined(star(0, 1 - share), star(1, share), anywhere_on({1, 1, 0.97 * random.uniform()}));
    const double q = 0.5 + 10 * random.uniform(), Q = q + 40 * random.uniform();
    const Hierarchy triple =
        joined(pair, star(2, third_mass), anywhere_on({1 + third_mass, (Q + q) / 2, (Q - q) / (Q + q)}));
    const DirectRun run =
        integrate(triple, 2 * triple.orbit.period(), Stopping::at_a_change, Tolerances::of(1, 0), {});
    const double energy = energy_of(resolve(triple, {}), 0);
    ASSERT_NEAR(energy_of(run.stars, 0) / energy, 1, 1e-5) << trial;
  }
}

TEST_F(SubsystemParts, StarsThatOnlyHeadForEachOtherDoNotStopADirectRun) {
  const auto large = [](int row) { return Hierarchy{.star = row, .mass = 0.5, .radius = 0.2}; };
  const Hierarchy pair = joined(large(0), large(1), {{1, 0, 0}, {0, 1, 0}});
  const auto lasts = [&](const Hierarchy& third, double e) {
    const Kepler outer{1 + third.mass, 12, e};
    const auto [r, v] = outer.at();
    return integrate(joined(pair, third, {r, v}), outer.period(), Stopping::at_a_change, Tolerances::of(1, 1),
                     {})
               .duration /
           outer.period();
  };
  EXPECT_EQ(lasts(large(2), 0), 1);
  EXPECT_LT(lasts(large(2), 0.97), 0.5);
  EXPECT_LT(lasts(star(2, 0), 0.97), 0.5);
}

TEST_F(SubsystemParts, HierarchyThatIsUnboundForAMomentKeepsTheEnergyOfItsTide) {
  const shared::Tide tide = shared::tide_from(1e-12, {1, 2, 3});
  int isolated = 0;
  for (int trial = 0; trial < 40; ++trial) {
    const Kepler outer{1.2, 500, 0.993};
    const Hierarchy triple = joined(joined(star(0, 0.5), star(1, 0.5), anywhere_on({1, 1, 0.6})),
                                    star(2, 0.2), random_turn()(outer.at(outer.period() / 2 - 300)));
    Subsystem subsystem{.hierarchy = triple,
                        .record = {.a = triple.orbit.a, .reduced_mass = triple.reduced_mass(), .nested = 1},
                        .treatment = Treatment::direct};
    store_vec3(subsystem.record.e, triple.orbit.ellipse.e);
    store_vec3(subsystem.record.j, triple.orbit.ellipse.j);
    store_tide(subsystem.record.tide, tide);
    const double energy = subsystem.energy(), tidal = std::abs(energy - triple.total_energy());
    subsystem.catch_up({0, 300}, tides_in(subsystem.record), {.usual = Tolerances::of(1, 1)});
    if (!subsystem.is_isolated()) continue;
    ++isolated;
    EXPECT_NEAR(subsystem.energy(), energy, 0.01 * tidal) << trial;
    EXPECT_NEAR(energy_of(subsystem.members_under(tide), 0), energy, 0.01 * tidal) << trial;
  }
  EXPECT_GT(isolated, 5);
}

TEST_F(SubsystemParts, TripleMapStopsBeforeAKozaiCycleBringsStarsIntoContact) {
  const Hierarchy pair = joined(star(0, 0.5), star(1, 0.5), {{1.1, 0, 0}, {0, 0, 0.9}});
  const Hierarchy triple = joined(pair, star(2, 1), {{0, 10, 0}, {std::sqrt(0.2), 0, 0}});
  std::vector<Member> stars = resolve(triple, {});
  for (Member& member : stars) member.radius = 0.01;
  HierarchicalTriple map(triple, stars, Tolerances::of(1, 0));
  EXPECT_LT(map.advance(1e5), 1e5);
  stars = map.stars();
  const double pericentre =
      Orbit::through({stars[1].position - stars[0].position, stars[1].velocity - stars[0].velocity}, 1)
          .value()
          .pericentre();
  EXPECT_GT(pericentre, 0.02);
  EXPECT_LT(pericentre, 0.06);
}

TEST_F(SubsystemParts, HierarchyThatFormsWithAPerturbedPairHasTheEnergyOfItsParts) {
  const SubsystemRules rules{.longest_period = INFINITY};
  int formed = 0;
  for (int trial = 0; trial < 20; ++trial) {
    const auto pair = [&](int row) {
      return joined(star(row, 0.5), star(row + 1, 0.5), anywhere_on({1, 1, 0.5}));
    };
    const Hierarchy first = pair(0), second = pair(2);
    const auto [r, v] = anywhere_on({2, 12, 0.1});
    const std::array perturbed{Placed{&second, r, v}};
    const auto [one, other] = split({&first}, perturbed);
    Neighbourhood around{.longest_step = 100, .all_stars = 100};
    for (const Part& part : {one, other}) {
      around.nodes.push_back(hierarchy_node(part.placed(), {}, around, rules));
      around.nodes.back().concerned = true;
    }
    around.nodes.push_back(hierarchy_node(perturbed[0], around.all_but({}), around, rules));
    around.nodes.back().subsystem.record.pair.state = shared::pair_perturbed;
    double energy = 0;
    for (std::size_t i = 0; i < around.nodes.size(); ++i) {
      const Node& node = around.nodes[i];
      const Hierarchy& own = node.subsystem.hierarchy;
      energy += own.total_energy() + own.mass * (dot(node.velocity, node.velocity) - dot(v, v) / 4) / 2;
      for (const Node& earlier : std::span(around.nodes).first(i))
        energy += mutual_energy(own, earlier.subsystem.hierarchy, node.position - earlier.position);
    }

    interrupt(around, rules);
    if (around.nodes.size() > 1) continue;
    ++formed;
    EXPECT_NEAR(around.nodes[0].subsystem.hierarchy.total_energy(), energy, 1e-12) << trial;
  }
  EXPECT_GT(formed, 10);
}

TEST_F(SubsystemParts, LightBodiesDoNotChangeTheFineness) {
  std::vector<double> masses{3, 4, 5};
  EXPECT_EQ(fineness_of(masses), 1);
  masses.resize(2000, 1e-9);
  EXPECT_EQ(fineness_of(masses), 1);
  EXPECT_EQ(fineness_of(std::vector(100, 1.0)), 0);
  EXPECT_NEAR(fineness_of(std::vector(17, 1.0)), 1, 0.06);
}

TEST_F(SubsystemParts, BothPairsOfAQuadrupleAreKnownAsBinariesFromTheStart) {
  StarTable stars = two_stars(Kepler{1, 1e-3}.at());
  for (const std::size_t row : {0, 1}) split_star(stars, row, Kepler{0.5, 1e-4}.at());
  while (stars.size() < 30) stars.add(1, 10 * random.direction(), random.normal_vector());
  SubsystemTable table(stars, false);
  find_first_subsystems(table, stars, 1, {.longest_period = 1e-3});
  ASSERT_EQ(table.subsystems().at(table.number_of(0))->rows().size(), 4);
  EXPECT_EQ(table.binaries.bonds.at(0).partner, 2);
  EXPECT_EQ(table.binaries.bonds.at(1).partner, 3);
}

TEST_F(SubsystemParts, AllAreFoundAtTheStartOfALargeCluster) {
  constexpr std::size_t systems = 2500;
  StarTable stars;
  while (stars.size() < systems) stars.add(1, 100 * random.normal_vector(), random.normal_vector());
  for (std::size_t row = 0; row < systems; ++row) {
    split_star(stars, row, Kepler{1, 1e-3}.at(random.uniform()));
    if (row % 5 == 0) split_star(stars, row, Kepler{0.5, 1e-5}.at());
  }
  const std::vector<Vec3> given = stars.position;
  SubsystemTable table(stars, false);
  find_first_subsystems(table, stars, 1, {.longest_period = 1e-3});
  ASSERT_EQ(table.subsystems().size(), systems);
  for (int row = 0; std::cmp_less(row, systems); ++row)
    EXPECT_EQ(table.subsystems().at(table.number_of(row))->rows().size(), row % 5 == 0 ? 3 : 2);
  table.resolve(stars);
  for (std::size_t row = 0; row < given.size(); ++row)
    EXPECT_LT(norm(stars.position[row] - given[row]), 1e-6) << row;
}

TEST_F(SubsystemParts, RegularisedPairFollowsKepler) {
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

TEST_F(SubsystemParts, RegularisedStarsSwingHarmonicallyDeepInsideTheirSoftening) {
  RegularisedSystem system(members_of(two_stars({{1e-6, 0, 0}, {}})), 1, 1e-13);
  system.advance(20);
  const std::vector<Member> stars = system.stars();
  EXPECT_NEAR(stars[1].position.x - stars[0].position.x, 1e-6 * std::cos(20), 1e-15);
}

TEST_F(SubsystemParts, RegularisedStarsKeepTheirEnergyAndRetraceTheirPaths) {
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
