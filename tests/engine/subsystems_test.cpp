// Pairs, multiples and their collisions inside a cluster.

#include <gmock/gmock.h>

#include <map>

#include "core/random.hpp"
#include "engine/harness.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

using Kind = Event::Kind;
using Pause = Engine::Pause;

/// Without subsystems, and with short steps.
const Method reference = method::hermite6.scaled(0.25);

constexpr double star_mass = 1.0 / 64;

StarTable cluster() {
  static const StarTable stars = model({.n = 64});
  return stars;
}

/// The change of energy over that of the cluster, which no hard pair can hide.
double cluster_error(const StarTable& start, const Sample& end, double softening = 0) {
  const auto energy = [softening](const StarTable& stars) {
    double sum = 0;
    for (std::size_t i = 0; i < stars.size(); ++i) {
      sum += stars.mass[i] * dot(stars.velocity[i], stars.velocity[i]) / 2;
      for (std::size_t k = 0; k < i; ++k) {
        sum -= stars.mass[i] * stars.mass[k] / std::hypot(norm(relative(stars, i, k).r), softening);
      }
    }
    return sum;
  };
  return std::abs(energy(moved(start, end)) - energy(start)) / 0.25;
}

std::string text(const std::vector<Event>& events) {
  std::string lines;
  for (const Event& event : events) {
    lines += fmt::format("{} {} {} {} {} {} {} {}\n", event.time, name(event.kind), event.id1,
                         event.id2.value_or(0), event.a, event.e, event.former_partners[0].value_or(0),
                         event.former_partners[1].value_or(0));
  }
  return lines;
}

/// Star 0 becomes two pairs that fall on each other. Returns the period of the wider one.
double split_into_colliding_pairs(StarTable& stars, double a, Random& random) {
  const Kepler wide{star_mass / 2, a, 0.3}, narrow{star_mass / 2, 0.6 * a, 0.6};
  const Vec3 start{30, random.normal(), random.normal()};
  const std::size_t other = split_star(stars, 0, {a * start, {-0.4 * std::sqrt(star_mass / a), 0, 0}});
  split_star(stars, 0, tilted(wide.at(random.uniform()), random.angle()), 0.4);
  split_star(stars, other, tilted(narrow.at(random.uniform()), random.angle()));
  return wide.period();
}

class InCluster : public testing::TestWithParam<Method> {
 protected:
  /// For the cluster of single stars.
  std::uint64_t usual_blocks(double time, double softening = 0) const {
    const auto engine = method.softened(softening).start(cluster());
    advance_to(*engine, time);
    return engine->counts().blocks;
  }

  const Method& method = GetParam();
  StarTable stars = cluster();
};
INSTANTIATE_TEST_SUITE_P(Subsystems, InCluster,
                         testing::Values(method::direct4, method::direct6, method::split4, method::split6,
                                         method::portable_split6),
                         testing::PrintToStringParamName());

TEST_P(InCluster, HardPairsOfAnyShapeFollowKeplerOffTheClock) {
  struct Pair {
    Kepler orbit;
    std::size_t first, second;
  };
  std::vector<Pair> pairs;
  stars.add(star_mass, {300, 0, 0}, {1, 0, 0});
  std::size_t row = stars.size();
  for (const double e : {0.0, 0.7, 0.999999, 1.0}) {
    for (const double share : {0.5, 1e-6, 0.0, 1.0}) {
      const Kepler orbit{star_mass, pairs.empty() ? 1e-3 : 1e-5, e};
      --row;
      pairs.push_back({orbit, row, split_star(stars, row, orbit.at(), share)});
    }
  }
  const auto engine = method.start(stars);
  for (const double time : {1e-6, 0.001, 0.0123}) {
    const StarTable now = moved(stars, advance_to(*engine, time));
    for (const auto& [orbit, first, second] : pairs) {
      EXPECT_LT(norm(relative(now, first, second).r - orbit.at(time).r), 1e-4 * orbit.a)
          << "star " << first << " at t = " << time;
    }
  }
  const Sample end = advance_to(*engine, 0.5);
  for (const auto& [orbit, first, second] : pairs) {
    EXPECT_NEAR(elements(moved(stars, end), first, second).a / orbit.a, 1, 1e-6) << "star " << first;
  }
  EXPECT_LT(cluster_error(stars, end), 1e-5);
  EXPECT_LT(engine->counts().blocks, 2 * usual_blocks(0.5));
  EXPECT_EQ(text(engine->take_events()), "");
}

TEST_P(InCluster, StarsReboundFromAHeadOnFall) {
  for (const double speed : {0.0, 30.0}) {
    for (const double share : {0.5, 1e-6, 0.0}) {
      SCOPED_TRACE(fmt::format("speed {}, second star's share {}", speed, share));
      stars = cluster();
      const std::size_t second = split_star(stars, 0, {{1e-3, 0, 0}, {-speed, 0, 0}}, share);
      const Sample end = evolve(method, stars, speed > 0 ? 7e-5 : 5e-4);
      EXPECT_NEAR(elements(moved(stars, end), 0, second).a / elements(stars, 0, second).a, 1, 1e-4);
      EXPECT_GT(relative(moved(stars, end), 0, second).r.x, 5e-4);
      EXPECT_LT(cluster_error(stars, end), 1e-5);
    }
  }
}

TEST_P(InCluster, SoftenedPairKeepsItsSoftenedOrbitOffTheClock) {
  constexpr double a = 1e-5;
  for (const double softening : {0.1 * a, a}) {
    // A circle under the softened force, which is not one under Kepler's.
    stars = cluster();
    const double speed = a * std::sqrt(star_mass / std::pow(std::hypot(a, softening), 3));
    const std::size_t second = split_star(stars, 0, {{a, 0, 0}, {0, speed, 0}});
    const auto engine = method.softened(softening).start(stars);
    for (const double time : {0.1, 0.2345, 0.5}) {
      const Sample now = advance_to(*engine, time);
      EXPECT_NEAR(norm(relative(moved(stars, now), 0, second).r) / a, 1, 1e-6);
      EXPECT_LT(cluster_error(stars, now, softening), 1e-5);
    }
    EXPECT_LT(engine->counts().blocks, 2 * usual_blocks(0.5, softening));
  }
}

TEST_P(InCluster, SlightlySoftenedPairPrecessesAsDirectIntegrationSays) {
  const Kepler pair{star_mass, 1e-5, 0.5};
  const double softening = 0.01 * pair.a, end = 100 * pair.period();
  const std::size_t second = split_star(stars, 0, pair.at());
  const auto engine = method.softened(softening).start(stars);
  const Elements found = elements(moved(stars, advance_to(*engine, end)), 0, second);
  const StarTable alone = select(stars, std::vector<std::size_t>{0, second});
  const Elements expected =
      elements(moved(alone, evolve(method::hermite6.scaled(0.3).softened(softening), alone, end)), 0, 1);
  EXPECT_LT(expected.e.y, -0.05);
  EXPECT_LT(norm(found.e - expected.e), 2e-3);
  EXPECT_LT(engine->counts().blocks, 200);
}

TEST_P(InCluster, FlybyChangesAPairAsDirectIntegrationSays) {
  struct Flyby {
    double miss, speed;  ///< in units of the pair's orbit
    bool averaged;
  };
  const Kepler pair{star_mass / 2, 1e-5, 0.5};
  for (const auto& [miss, speed, averaged] : {Flyby{40, 0.7, true}, {12, 3, false}, {5, 1, false}}) {
    SCOPED_TRACE(fmt::format("missing by {}", miss));
    stars = cluster();
    const double v = speed * std::sqrt(pair.mass / pair.a), time = 300 * pair.a / v;
    split_star(stars, 0, {pair.a * Vec3{150, miss, 0}, {-v, 0, 0}});
    const std::size_t second = split_star(stars, 0, tilted(pair.at(), 0.8), 0.3);

    const auto engine = method.start(stars);
    const Sample end = advance_to(*engine, time);
    const Elements found = elements(moved(stars, end), 0, second),
                   expected = elements(moved(stars, evolve(reference, stars, time)), 0, second);
    EXPECT_LT(norm(found.e - expected.e), 0.05 * norm(expected.e - elements(stars, 0, second).e));
    EXPECT_NEAR(found.a, expected.a, 1e-5 * pair.a + 0.05 * std::abs(expected.a - pair.a));
    EXPECT_LT(cluster_error(stars, end), 2e-5);
    if (averaged) {
      EXPECT_LT(engine->counts().blocks, 500);
    }
  }
}

TEST_P(InCluster, TripleAndQuadrupleKeepTheirKozaiCyclesOffTheClock) {
  constexpr double a = 1e-5;
  for (const bool quadruple : {false, true}) {
    SCOPED_TRACE(quadruple ? "quadruple" : "triple");
    stars = cluster();
    const double period = 30570 * split_into_kozai_triple(stars, 0, a);
    const std::size_t second = stars.size() - 1;
    if (quadruple) split_star(stars, second - 1, Kepler{star_mass / 2, 0.3 * a, 0.2}.at());
    const auto engine = method.start(stars);
    for (const double peak : {0.5, 2.5}) {
      std::pair<double, double> greatest;
      for (int step = -12; step <= 12; ++step) {
        const double cycles = peak + 0.01 * step;
        const StarTable now = moved(stars, advance_to(*engine, cycles * period));
        greatest = std::max(greatest, {norm(elements(now, 0, second).e), cycles});
      }
      EXPECT_NEAR(greatest.first, 0.8779, 0.005);
      EXPECT_NEAR(greatest.second, peak, 0.01 + 0.01 * peak);
    }
    EXPECT_LT(cluster_error(stars, advance_to(*engine, 0.5)), 1e-5);
    EXPECT_LT(engine->counts().blocks, 2 * usual_blocks(0.5));
    EXPECT_EQ(text(engine->take_events()), "");
  }
}

/// Its orbits are too close for the secular equations, and too many to follow for the whole of a run.
TEST(CloseTriple, IsAveragedOnceItHasLasted) {
  StarTable stars = cluster();
  const Kepler outer{star_mass, 5e-6, 0.15}, inner{star_mass * 0.7, 1e-6, 0.3};
  const std::size_t third = split_star(stars, 0, outer.at(), 0.3);
  const std::size_t second = split_star(stars, 0, tilted(inner.at(), 1.2));
  const auto engine = method::split6.start(stars);
  EXPECT_EQ(advance_to(*engine, 100 * inner.period()).treatments.direct, 1U);
  const Sample end = advance_to(*engine, 1e5 * inner.period());
  ASSERT_EQ(end.treatments.secular, 1U);
  EXPECT_NEAR(elements(moved(stars, end), 0, second).a / inner.a, 1, 0.05);
  EXPECT_LT(norm(end.position[third] - end.position[0]), 2 * outer.a);
  EXPECT_LT(cluster_error(stars, end), 1e-4);
}

/// It holds 500 times the energy of the cluster, so the errors of its many orbits must not add up.
TEST(CloseTriple, KeepsItsEnergyHoweverHardItIs) {
  StarTable stars = cluster();
  const Kepler outer{star_mass, 5e-7, 0.15}, inner{star_mass * 0.7, 1e-7, 0.3};
  split_star(stars, 0, outer.at(), 0.3);
  split_star(stars, 0, tilted(inner.at(), 1.2));
  const Sample end = evolve(method::split6, stars, 1e4 * inner.period());
  ASSERT_EQ(end.treatments.direct, 1U);
  EXPECT_LT(cluster_error(stars, end), 1e-6);
}

TEST(CloseTriples, ShareTheOrbitsThatAreFollowedDirectly) {
  const Kepler outer{star_mass, 5e-6, 0.15}, inner{star_mass * 0.7, 1e-6, 0.3};
  for (const std::size_t triples : {1, 10}) {
    StarTable stars = cluster();
    for (std::size_t row = 0; row < triples; ++row) {
      split_star(stars, row, outer.at(), 0.3);
      split_star(stars, row, tilted(inner.at(), 1.2));
    }
    EXPECT_EQ(evolve(method::split6, stars, 1.5e4 * inner.period()).treatments.secular,
              triples == 1 ? 0 : triples);
  }
}

/// The fourth star's cycles bring the third one in to the inner pair. With every orbit followed, the middle
/// one breaks up at the first peak.
TEST(Quadruple, BreaksUpWhenItsMiddleOrbitBecomesUnstable) {
  const Kepler outer{star_mass, 1.2e-4}, middle{star_mass * 0.6, 1e-5, 0.2},
      inner{star_mass * 0.4, 1e-7, 0.1};
  StarTable stars = cluster();
  const std::size_t fourth = split_star(stars, 0, outer.at(), 0.4);
  const std::size_t third = split_star(stars, 0, tilted(middle.at(), 1.7), 1.0 / 3);
  const std::size_t second = split_star(stars, 0, tilted(inner.at(), 1.5));
  const double time_scale = outer.period() * outer.period() / middle.period() / (2 * std::numbers::pi * 0.4);
  const auto engine = method::split6.start(stars);
  EXPECT_EQ(advance_to(*engine, time_scale / 2).treatments.secular, 1U);
  const StarTable end = moved(stars, advance_to(*engine, 8 * time_scale));
  // By chance the third star leaves, pairs up with the fourth, or throws that out. On the middle orbit it
  // would stay within two semi-major axes.
  const auto distance = [&end](std::size_t star) { return norm(relative(end, 0, star).r); };
  EXPECT_TRUE(std::max(distance(second), distance(third)) > 10 * middle.a || distance(fourth) > 10 * outer.a)
      << distance(second) << ", " << distance(third) << ", " << distance(fourth);
}

TEST(SmallGroup, TakesItsHardPairsOffTheClock) {
  StarTable stars = model({.n = 12});
  for (std::size_t row = 0; row < 4; ++row)
    split_star(stars, row, tilted(Kepler{stars.mass[row], 1e-3, 0.5}.at(), static_cast<double>(row)));
  const auto engine = method::direct6.start(stars);
  EXPECT_LT(cluster_error(stars, advance_to(*engine, 2)), 1e-6);
  // The pairs have made 12,000 orbits, each of which takes a hundred blocks on the clock.
  EXPECT_LT(engine->counts().blocks, 100'000U);
}

TEST_P(InCluster, TripleThatHasPrecessedDissolvesWithoutAJump) {
  const Kepler outer{star_mass / 2, 2e-5, 0.5}, inner{0.8 * outer.mass, 1e-6, 0.6};
  const double v = 0.3 * std::sqrt(outer.mass / outer.a);
  split_star(stars, 0, {outer.a * Vec3{300, 12, 0}, {-v, 0, 0}});
  split_star(stars, 0, tilted(outer.at(), 0.3), 0.2);
  split_star(stars, 0, tilted(inner.at(), 0.3));
  EXPECT_LT(cluster_error(stars, evolve(method, stars, 400 * outer.a / v)), 1e-5);
}

/// Applies the events to the pairs by ID. Each must fit those before it.
void replay(const std::vector<Event>& events, std::map<std::uint64_t, std::uint64_t>& partners) {
  EXPECT_TRUE(std::ranges::is_sorted(events, {}, &Event::time));
  for (const Event& event : events) {
    std::vector<std::uint64_t> left, said;
    for (const std::uint64_t star : {event.id1, event.id2.value_or(0)}) {
      if (!partners.contains(star)) continue;
      left.push_back(partners[star]);
      partners.erase(left.back());
      partners.erase(star);
    }
    if (event.kind == Kind::binary_broken) {
      EXPECT_THAT(left, testing::ElementsAre(event.id2));
      continue;
    }
    for (const auto& former : event.former_partners) {
      if (former) said.push_back(*former);
    }
    EXPECT_THAT(said, testing::UnorderedElementsAreArray(left));
    EXPECT_EQ(event.kind, left.empty() ? Kind::binary_formed : Kind::binary_exchanged);
    partners[event.id1] = event.id2.value_or(0);
    partners[event.id2.value_or(0)] = event.id1;
  }
}

TEST_P(InCluster, CollisionsKeepTheEnergyAndAreRecorded) {
  constexpr double a = 1e-4;
  Random random(1, Random::Stream::binaries);
  const int trials = method.layout == Layout::portable ? 2 : 4;
  for (int trial = 0; trial < trials; ++trial) {
    stars = cluster();
    const bool two_pairs = trial % 2 == 1;
    const double period = two_pairs
                              ? split_into_colliding_pairs(stars, a, random)
                              : split_into_collision(stars, 0, a, random.normal_vector(), random.angle());
    std::map<std::uint64_t, std::uint64_t> partners{{1, 66}, {66, 1}};
    if (two_pairs) partners.insert({{65, 67}, {67, 65}});

    const auto engine = method.start(stars);
    const Sample end = advance_to(*engine, 200 * period);
    const std::vector<Event> events = engine->take_events();
    SCOPED_TRACE(fmt::format("trial {}\n{}", trial, text(events)));
    EXPECT_LT(cluster_error(stars, end), 2e-5);
    replay(events, partners);

    // Two stars are a hard binary if they are tightly bound, and the others have left them alone.
    const StarTable last = moved(stars, end);
    for (std::size_t i = 0; i < last.size(); ++i) {
      const auto is_near = [&](Vec3 x) { return norm(x - last.position[i]) < 30 * a; };
      if (std::ranges::count_if(last.position, is_near) != 2) continue;
      for (std::size_t k = 0; k < i; ++k) {
        if (const double axis = elements(last, i, k).a; axis > 0 && axis < 1.5 * a) {
          EXPECT_THAT(partners, testing::Contains(testing::Pair(last.id[i], last.id[k])));
        }
      }
    }
  }
}

/// The pair asks for its interrupts at pericentre, where the third star is made to end a step too.
TEST_P(InCluster, NarrowPairBesideAThirdStarKeepsTheEnergy) {
  for (const double e : {0.996, 0.998}) {
    const Kepler pair{0.4 * star_mass, 3e-5, e};
    const double d = 10 * pair.a;
    stars = cluster();
    // A fourth star keeps the three from being regularised as one.
    stars.add(star_mass / 4, stars.position[0] + Vec3{0, 0, 5e-3}, stars.velocity[0] + Vec3{0, 0, 4});
    split_star(stars, 0, {{-d, d, 0}, {1.01 * std::sqrt(2 * star_mass / d), 0, 0}}, 0.6);
    split_star(stars, 0, tilted(pair.at(), 0.4));
    EXPECT_LT(cluster_error(stars, evolve(method, stars, 20 * pair.period())), 1e-5) << e;
  }
}

/// Many lists hold only one of the two stars, so its acceleration is not cancelled by the other's.
TEST(PairOnTheClock, PassesItsPericentreUnnoticedByTheCluster) {
  Method on_the_clock = method::split6;
  on_the_clock.settings.subsystems = false;
  StarTable whole = model({.n = 300});
  const Kepler pair{0.02, 5e-5, 0.95};
  whole.add(pair.mass, {0.2, 0, 0}, {0, 0.3, 0});
  StarTable stars = whole;
  split_star(stars, 300, pair.at(), 0.015);
  const double time = 200.5 * pair.period();
  std::vector<Vec3> found = evolve(on_the_clock, stars, time).velocity,
                    expected = evolve(on_the_clock, whole, time).velocity;
  found.resize(300);
  expected.resize(300);
  EXPECT_LT(greatest_distance(found, expected), 1e-5);
}

double steps_per_interrupt(const StarTable& stars, double until) {
  Device device({.timing = true});
  const auto engine = make_engine(device, stars, method::split6.settings);
  advance_to(*engine, until);
  const std::vector<TimingRow> rows = device.timing().rows;
  const auto interrupts = std::ranges::find(rows, "fetch_stars", &TimingRow::name);
  if (interrupts == rows.end()) throw Error("no interrupt was timed");
  return static_cast<double>(engine->counts().steps) / static_cast<double>(interrupts->calls);
}

TEST(Interrupts, AreRareInADenseCoreOfSingleStars) {
  // The rate in one cluster scatters by a factor of ten, so this is the mean of several.
  constexpr std::uint64_t seeds = 6;
  double rate = 0;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed)
    rate += 1 / steps_per_interrupt(with_clump(model({.n = 400, .seed = seed}), 400, 0.3, 0.05, {}), 0.2);
  EXPECT_GT(seeds / rate, 3000);
}

TEST(Interrupts, ThatChangeNothingAreNotAskedForAgainAndAgain) {
  // In so tight a knot, the rounding of every position is a reason to ask, and no pair is left alone.
  const StarTable stars = with_clump(model({.n = 200}), 60, 0.5, 1e-4, {1, 0, 0});
  EXPECT_GT(steps_per_interrupt(stars, 5e-6), 30);
}

TEST_P(InCluster, ExchangeEndsAsDirectIntegrationSays) {
  const double time = 25 * split_into_collision(stars, 0, 1e-4, {0, 1, 0}, 0.5);
  const auto engine = method.start(stars);
  const StarTable end = moved(stars, advance_to(*engine, time)),
                  expected = moved(stars, evolve(reference, stars, time));
  const std::vector<Event> events = engine->take_events();
  ASSERT_EQ(events.size(), 1) << text(events);
  const Event& event = events.front();
  EXPECT_EQ(event.kind, Kind::binary_exchanged);
  const Elements binary = elements(expected, event.id1 - 1, event.id2.value_or(0) - 1),
                 found = elements(end, event.id1 - 1, event.id2.value_or(0) - 1);
  EXPECT_NEAR(found.a / binary.a, 1, 0.01);
  EXPECT_LT(norm(found.e - binary.e), 0.01);
  EXPECT_NEAR(event.a / binary.a, 1, 0.05);
}

TEST_P(InCluster, EjectedStarsCrossTheClusterWithoutError) {
  for (const double miss : {-3, -2, -1, 0, 1, 2, 3, 4}) {
    stars = model({.n = 301});
    stars.mass[0] *= 10;
    split_into_collision(stars, 0, 1e-5, {0, miss, 0}, 0.5);
    EXPECT_LT(cluster_error(stars, evolve(method, stars, 0.06)), 2e-5) << "missing by " << miss;
  }
}

TEST_P(InCluster, FastHeavyStarBreaksAPair) {
  const Kepler pair{star_mass / 10, 1e-5};
  const double speed = 10 * std::sqrt(pair.mass / pair.a);
  split_star(stars, 0, {{0.002, 0, 0}, {-speed, 0, 0}}, 0.9);
  const std::size_t second = split_star(stars, 0, tilted(pair.at(pair.period() / 4), 1.5));
  const auto engine = method.start(stars);
  ASSERT_LT(elements(moved(stars, advance_to(*engine, 0.004 / speed)), 0, second).a, 0);
  advance_to(*engine, Pause::check_due);
  std::vector<Event> events = engine->take_events();
  std::erase_if(events, [this](const Event& event) { return event.id1 != stars.id[0]; });
  ASSERT_EQ(events.size(), 1) << text(events);
  EXPECT_EQ(events[0].kind, Kind::binary_broken);
  EXPECT_EQ(events[0].id2, stars.id[second]);
}

TEST_P(InCluster, PairsOfAPrimordialQuadrupleDoNotFormWhenTheyAreDisturbed) {
  const Kepler outer{star_mass / 2, 1e-4}, inner{star_mass / 4, 1e-5};
  const double speed = 100 * std::sqrt(outer.mass / outer.a);
  split_star(stars, 0, {{0.002, 0, 4 * inner.a}, {-speed, 0, 0}});
  const std::size_t other = split_star(stars, 0, outer.at());
  split_star(stars, 0, inner.at());
  split_star(stars, other, tilted(inner.at(), 0.3));
  const auto engine = method.start(stars);
  advance_to(*engine, 0.01 / speed);
  EXPECT_EQ(text(engine->take_events()), "");
}

/// A cluster in which subsystems of every kind form and dissolve before `end`.
class EventfulCluster : public InCluster {
 protected:
  EventfulCluster() {
    Random random(2, Random::Stream::binaries);
    split_into_colliding_pairs(stars, 3e-4, random);
    split_into_collision(stars, 1, 1e-4, {0, 1, 0}, 0.5);
    split_into_kozai_triple(stars, 2, 1e-5);
    split_star(stars, 3, Kepler{star_mass, 1e-6, 0.9}.at());
    split_star(stars, 4, {{0.02, 0, 0}, {-3, 0, 0}});
  }

  static constexpr double end = 0.01;
};
INSTANTIATE_TEST_SUITE_P(Subsystems, EventfulCluster,
                         testing::Values(method::direct4, method::direct6, method::split4, method::split6,
                                         method::split6.softened(1e-6), method::portable_split6),
                         [](const auto& test) {
                           return test.param.name + (test.param.settings.softening > 0 ? "_softened" : "");
                         });

TEST_P(EventfulCluster, HasTheSameBitsHoweverItIsWatchedAndRestored) {
  const auto unbroken = method.start(stars);
  const Sample expected = advance_to(*unbroken, end);
  const std::string expected_events = text(unbroken->take_events());
  ASSERT_NE(expected_events, "");

  auto engine = method.start(stars);
  std::string events;
  constexpr int looks = 12;
  for (int look = 0; look <= looks;) {
    const double time = end * look / looks;
    if (engine->advance(time) == Pause::reached) {
      EXPECT_LT(cluster_error(stars, engine->sample(time), method.settings.softening), 5e-5) << time;
      ++look;
    }
    engine->predicted_stars();
    events += text(engine->take_events());
    const State state = engine->save();
    engine = method.resume(stars, state);
  }
  EXPECT_TRUE(same_bits(advance_to(*engine, end), expected));
  EXPECT_EQ(engine->counts().blocks, unbroken->counts().blocks);
  EXPECT_EQ(events, expected_events);
}

TEST_P(EventfulCluster, RewindsToItsStart) {
  const auto engine = method.start(stars);
  const Sample first = advance_to(*engine, end / 3);
  const std::string events = text(engine->take_events());
  advance_to(*engine, end / 2);
  engine->roll_back();
  EXPECT_TRUE(same_bits(advance_to(*engine, end / 3), first));
  EXPECT_EQ(text(engine->take_events()), events);
}

}  // namespace
}  // namespace tucana::test
