// Bystanders that exert no force that matters change no answer. Small systems are drawn at random, integrated
// directly on their own, and compared with themselves among 20 and among 2,000 other stars.

#include "core/random.hpp"
#include "engine/features.hpp"
#include "subsystems/regularised.hpp"
#include "subsystems/tolerances.hpp"
#include "support/members.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

/// Of the small systems, in a cluster whose mass and size are 1. Its tide on them is below 1e-9.
constexpr double mass = 1e-3, size = 1e-6;

class Bystanders : public testing::TestWithParam<std::size_t> {
 protected:
  double between(double least, double greatest) { return least + (greatest - least) * random.uniform(); }
  double log_between(double least, double greatest) {
    return least * std::pow(greatest / least, random.uniform());
  }

  /// Any share of the mass, with a fair chance of a planet's and of none.
  double any_share() {
    const double draw = random.uniform();
    return draw < 0.2 ? 0 : draw < 0.4 ? log_between(1e-12, 1e-3) : between(0.05, 0.95);
  }

  Relative turned_at_random(Relative state) {
    const Vec3 x = random.direction(), across = cross(x, random.direction()), y = across / norm(across);
    const auto turn = [&](Vec3 u) { return u.x * x + u.y * y + u.z * cross(x, y); };
    return {turn(state.r), turn(state.v)};
  }
  Relative anywhere_on(const Kepler& orbit) {
    return turned_at_random(orbit.at(orbit.period() * random.uniform()));
  }

  static StarTable one_star() {
    StarTable stars;
    stars.add(mass, {}, {});
    return stars;
  }

  static StarTable alone(StarTable stars, double time, const Relativity& relativity = {}) {
    RegularisedSystem system(members_of(stars), 0, 1e-12, relativity);
    system.advance(time);
    for (const Member& member : system.stars()) {
      stars.position[member.star] = member.position;
      stars.velocity[member.star] = member.velocity;
    }
    return stars;
  }

  /// The system comes first, and the bystanders after it.
  static StarTable with_cluster(StarTable stars, Vec3 x = {}, Vec3 v = {}) {
    static const StarTable cluster = model({.n = 2000});
    for (std::size_t i = 0; i < GetParam(); ++i)
      stars.add(1.0 / static_cast<double>(GetParam()), x + cluster.position[i], v + cluster.velocity[i]);
    return stars;
  }

  /// Default settings, on the kernels that they choose.
  static Method usual() { return GetParam() < 128 ? method::direct6 : method::split6; }

  static StarTable among_bystanders(const StarTable& system, double time, const Method& method = usual()) {
    const StarTable stars = with_cluster(system);
    return moved(stars, evolve(method, stars, time));
  }

  Random random{GetParam(), Random::Stream::binaries};
};
INSTANTIATE_TEST_SUITE_P(Of, Bystanders, testing::Values(20, 2000), testing::PrintToStringParamName());

Vec3 j_of(const StarTable& stars, std::size_t first, std::size_t second) {
  const auto [r, v] = relative(stars, first, second);
  return cross(r, v) / std::sqrt((stars.mass[first] + stars.mass[second]) * elements(stars, first, second).a);
}

TEST_P(Bystanders, LeaveTheCyclesOfATripleAsTheyAre) {
  for (int trial = 0; trial < 8; ++trial) {
    const double third = between(0.2, 0.7), e_outer = between(0, 0.6);
    const Kepler outer{mass, size * log_between(6, 16) / (1 - e_outer), e_outer};
    const Kepler inner{(1 - third) * mass, size, between(0, 0.7)};
    StarTable stars = one_star();
    split_star(stars, 0, anywhere_on(outer), third);
    split_star(stars, 0, anywhere_on(inner), any_share());
    // Half a time scale of its cycles.
    const double time = outer.period() * outer.period() / inner.period() / third *
                        std::pow(1 - e_outer * e_outer, 1.5) / (4 * std::numbers::pi);
    const StarTable expected = alone(stars, time), found = among_bystanders(stars, time);
    EXPECT_LT(norm(elements(found, 0, 2).e - elements(expected, 0, 2).e), 0.02) << trial;
    EXPECT_LT(norm(j_of(found, 0, 2) - j_of(expected, 0, 2)), 0.02) << trial;
  }
}

TEST_P(Bystanders, LeavePlanetsOnTheirOrbits) {
  for (int trial = 0; trial < 4; ++trial) {
    StarTable stars = one_star();
    double a = size;
    for (int planet = 0; planet < 2 + 2 * trial; ++planet, a *= between(1.6, 2.2)) {
      const Kepler orbit{mass, a, between(0, 0.08)};
      const auto [r, v] = tilted(orbit.at(orbit.period() * random.uniform()), 0.05 * random.normal());
      stars.add(planet == 1 && trial > 0 ? 0 : mass * log_between(1e-8, 1e-3), r, v);
    }
    const double time = 200 * Kepler{mass, size}.period();
    const StarTable expected = alone(stars, time), found = among_bystanders(stars, time);
    for (std::size_t planet = 1; planet < stars.size(); ++planet) {
      EXPECT_NEAR(elements(found, 0, planet).a / elements(expected, 0, planet).a, 1, 1e-5) << trial;
      EXPECT_LT(norm(elements(found, 0, planet).e - elements(expected, 0, planet).e), 1e-5) << trial;
    }
  }
}

TEST_P(Bystanders, LeaveTheEffectOfAFlybyAsItIs) {
  for (int trial = 0; trial < 10; ++trial) {
    const Kepler pair{mass / 2, size, trial % 3 == 0 ? 0 : between(0, 0.8)};
    const double speed = between(0.2, 2) * std::sqrt(mass / size),
                 miss = size * (1 + pair.e) * between(4, 12);
    StarTable stars = one_star();
    split_star(stars, 0, {{300 * size, miss, 0}, {-speed, 0, 0}});
    split_star(stars, 0, anywhere_on(pair), any_share());
    const double time = 600 * size / speed;
    const Elements before = elements(stars, 0, 2), expected = elements(alone(stars, time), 0, 2),
                   found = elements(among_bystanders(stars, time), 0, 2);
    // What a passing star does below the limit for sudden tides is averaged.
    const double averaged = Tolerances::of(1, 0).sudden_tide / 2;
    EXPECT_LT(norm(found.e - expected.e), 0.05 * norm(expected.e - before.e) + averaged) << trial;
    EXPECT_NEAR(found.a, expected.a, 0.05 * std::abs(expected.a - before.a) + averaged * size) << trial;
  }
}

/// The bystanders swarm about the hole too, so that the star is on the block clock.
TEST_P(Bystanders, LeaveAStarItsRelativisticOrbitAboutABlackHole) {
  for (int trial = 0; trial < 2; ++trial) {
    const Kepler orbit{1, 1, between(0.3, 0.9)};
    Method method = usual();
    method.settings.relativity = {true, true, true, between(30, 100)};
    const StarTable pair = two_stars(anywhere_on(orbit), trial == 0 ? 0 : log_between(1e-4, 0.03));
    StarTable stars = pair;
    for (std::size_t i = 0; i < GetParam(); ++i) {
      const auto [r, v] = anywhere_on({1, log_between(4, 20), 0.1});
      stars.add(1e-14, r, v);
    }
    SCOPED_TRACE(
        fmt::format("e {}, c {}, mass {}", orbit.e, method.settings.relativity.light_speed, pair.mass[1]));
    const double time = 5 * orbit.period();
    const History run(method, stars, time);
    const StarTable expected = alone(pair, time, method.settings.relativity);
    EXPECT_GT(norm(elements(expected, 0, 1).e - elements(pair, 0, 1).e), 1e-3);
    EXPECT_LT(norm(relative(stars_of(run.last), 0, 1).r - relative(expected, 0, 1).r), 1e-5) << trial;
    EXPECT_LT(std::abs(run.energy_change()), 1e-7 * std::abs(booked_energy(run.first))) << trial;
  }
}

/// The cluster is on the other side of the field's centre.
TEST_P(Bystanders, LeaveAWidePairTheTideOfTheField) {
  const Method method = with_everything(usual());
  for (int trial = 0; trial < 2; ++trial) {
    StarTable pair = one_star();
    split_star(pair, 0, anywhere_on({mass, 5e-4, between(0.3, 0.8)}), any_share());
    pair = shifted(pair, {-30, 0, 0}, {0, -17, 0});
    const StarTable stars = with_radii(with_cluster(pair, {60, 0, 0}, {0, 12, 0}), 0);
    const Method reference = with_field(method::hermite6.scaled(0.25), "plummer:mass=1e4,scale=10");
    const auto engine = method.start(stars);
    const Vec3 before = elements(pair, 0, 1).e,
               found = elements(moved(stars, advance_to(*engine, 1)), 0, 1).e,
               expected = elements(moved(pair, evolve(reference, pair, 1)), 0, 1).e;
    EXPECT_LT(norm(found - expected), 0.03 * norm(expected - before)) << trial;
    if (GetParam() > 20) {
      EXPECT_EQ(engine->sample(1).leader[1], engine->sample(1).leader[0]) << "the pair is averaged";
    }
  }
}

TEST_P(Bystanders, LeaveFollowedStarsTheirPhases) {
  StarTable stars = one_star();
  const Kepler inner{mass / 2, size, 0.3};
  split_star(stars, 0, anywhere_on({mass, 20 * size, 0.2}));
  split_star(stars, 0, anywhere_on(inner));
  const double time = 1000 * inner.period();
  const Vec3 expected = relative(alone(stars, time), 0, 2).r;
  EXPECT_GT(norm(relative(among_bystanders(stars, time), 0, 2).r - expected), 1e-2 * size);
  Method method = usual();
  method.settings.followed = {stars.id[2]};
  EXPECT_LT(norm(relative(among_bystanders(stars, time, method), 0, 2).r - expected), 1e-4 * size);
}

/// A planet on a circle, as the only other body with mass, and tracers on circles.
StarTable planet_and_tracers(int tracers, double nearest, double farthest) {
  StarTable stars;
  stars.add(1, {}, {});
  stars.add(0.001, {1, 0, 0}, {0, std::sqrt(1.001), 0});
  for (int k = 0; k < tracers; ++k) {
    const double r = nearest + (farthest - nearest) * k / tracers, angle = 2.4 * (k + 1);
    stars.add(0, r * Vec3{std::cos(angle), std::sin(angle), 0},
              Vec3{-std::sin(angle), std::cos(angle), 0} / std::sqrt(r));
  }
  return stars;
}

TEST(Tracers, DoNotMoveAPlanet) {
  const Vec3 expected = evolve(method::direct6, planet_and_tracers(0, 0, 0), 628).position[1];
  for (const int tracers : {15, 40})
    EXPECT_LT(norm(evolve(method::direct6, planet_and_tracers(tracers, 3, 4), 628).position[1] - expected),
              1e-6);
}

TEST(Tracers, KeepTheirJacobiConstantsThroughCloseEncounters) {
  const StarTable start = planet_and_tracers(100, 0.75, 1.3),
                  end = moved(start, evolve(method::direct6, start, 200));
  const auto jacobi = [](const StarTable& stars, std::size_t i) {
    const Body centre = centre_of_mass(std::array{stars.body(0), stars.body(1)});
    const Vec3 x = stars.position[i] - centre.position, v = stars.velocity[i] - centre.velocity;
    return dot(v, v) / 2 - std::sqrt(1.001) * cross(x, v).z - 1 / norm(relative(stars, 0, i).r) -
           0.001 / norm(relative(stars, 1, i).r);
  };
  for (std::size_t i = 2; i < start.size(); ++i) EXPECT_NEAR(jacobi(end, i) / jacobi(start, i), 1, 1e-4) << i;
}

TEST(FieldCentre, IsPassedThrough) {
  for (const char* field : {"plummer:mass=1,scale=1", "hernquist:mass=1,scale=1", "nfw:mass=3,scale=1",
                            "log:speed=1,core=0,flattening=1", "bulge:mass=1,scale=1"}) {
    for (const double m : {1.0, 1e-9, 1e-20}) {
      for (const Vec3 start : {Vec3{1, 0, 0}, Vec3{1.3, 0.3, 0.1}}) {
        StarTable star;
        star.add(m, start, {});
        const Method method = with_field(method::direct6, field);
        const StarTable end = moved(star, evolve(method, star, 4));
        EXPECT_NEAR(total_energy(end, method.settings.field) / m,
                    total_energy(star, method.settings.field) / m, 1e-5)
            << field << ", mass " << m << ", from x = " << start.x;
      }
    }
  }
}

TEST(FieldCentre, IsPassedThroughAmongBystanders) {
  StarTable stars = model({.n = 200});
  std::ranges::fill(stars.mass, 1e-20);
  stars.position[0] = {1.3, 0.3, 0.1};
  stars.velocity[0] = {};
  for (const char* field : {"nfw:mass=3,scale=1", "log:speed=1,core=0,flattening=1"}) {
    const Method method = with_field(method::split6, field);
    const Body end = moved(stars, evolve(method, stars, 4)).body(0);
    EXPECT_NEAR(dot(end.velocity, end.velocity) / 2 + method.settings.field.potential(end.position),
                method.settings.field.potential(stars.position[0]), 1e-5)
        << field;
  }
}

TEST(FieldCentre, IsLeftAtTheRightSpeed) {
  StarTable star{.units = Units::parse("Msun,pc,km/s")};
  star.add(0, {}, {0, 0, 700});
  const double time = parse_quantity("100Myr", Dimension::time, star.units);
  EXPECT_NEAR(evolve(with_field(method::direct6, "mw2014", star.units), star, time).position[0].z, 37'680,
              10);
}

TEST(Averaging, FollowsEtaDown) {
  StarTable stars = model({.n = 63});
  split_star(stars, 0, tilted(Kepler{stars.mass[0], 0.003, 0.3}.at(), 0.5));
  EXPECT_LT(energy_error(stars, evolve(method::direct6.scaled(0.01 / 0.75), stars, 0.1)), 1e-10);
}

TEST(Averaging, TakesATightPairInAField) {
  StarTable stars;
  for (const double side : {1, -1}) stars.add(0.5, {10, 0.001 * side, 0}, {0, 0, 11.18 * side});
  const auto engine = with_field(method::direct6, "plummer:mass=100,scale=5").start(stars);
  const Sample end = advance_to(*engine, 100, 100'000);
  EXPECT_NEAR(elements(moved(stars, end), 0, 1).a / elements(stars, 0, 1).a, 1, 1e-8);
}

}  // namespace
}  // namespace tucana::test
