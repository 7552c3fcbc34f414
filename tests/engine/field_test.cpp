// Stars in an external field, and stars without mass.

#include "core/moments.hpp"
#include "engine/features.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

/// Classical Runge-Kutta on the host, in the field's own frame.
StarTable runge_kutta(StarTable stars, const Field& field, double end, int steps) {
  const double h = end / steps;
  const auto slope = [&field](const StarTable& at) {
    StarTable rate{.position = at.velocity};
    for (const Vec3 x : at.position) {
      Vec3& a = rate.velocity.emplace_back(field.acceleration(x));
      for (std::size_t k = 0; k < at.size(); ++k) {
        const Vec3 r = at.position[k] - x;
        if (r != Vec3{}) a += at.mass[k] / std::pow(norm(r), 3) * r;
      }
    }
    return rate;
  };
  const auto plus = [](StarTable at, double dt, const StarTable& rate) {
    for (std::size_t i = 0; i < at.size(); ++i) {
      at.position[i] += dt * rate.position[i];
      at.velocity[i] += dt * rate.velocity[i];
    }
    return at;
  };
  for (int step = 0; step < steps; ++step) {
    const StarTable k1 = slope(stars), k2 = slope(plus(stars, h / 2, k1)), k3 = slope(plus(stars, h / 2, k2));
    const StarTable k4 = slope(plus(stars, h, k3));
    stars = plus(plus(plus(plus(stars, h / 6, k1), h / 3, k2), h / 3, k3), h / 6, k4);
  }
  return stars;
}

const std::string_view small_galaxy = "plummer:mass=1e4,scale=10";

TEST(InField, LoneStarFollowsGalpyThroughTheMilkyWay) {
  StarTable star{.units = Units::astronomical()};
  star.add(1, {8000, 0, 500}, {30, 180, 60});
  const double end = parse_quantity("500Myr", Dimension::time, star.units);
  const Sample last = evolve(with_field(method::direct6, "mw2014", star.units), star, end);
  EXPECT_LT(norm(last.position[0] - Vec3{-5853.26429, 3025.60166, -202.01942}), 1e-3);
  EXPECT_LT(norm(last.velocity[0] - Vec3{-50.852697, -219.730382, 76.078534}), 1e-4);
}

TEST(InField, TideTearsAWidePairApartAndLeavesATightOne) {
  for (const double a : {1e-4, 0.3, 2.0}) {
    const StarTable stars =
        shifted(two_stars(tilted(Kepler{.a = a, .e = 0.3}.at(), 0.5)), {40, 0, 0}, {0, 12, 2});
    const Method method = with_field(method::direct6, small_galaxy);
    const History run(method, stars, 20);
    EXPECT_LT(std::abs(run.energy_change()), 1e-9 * (1 / a + std::abs(run.last.tidal_energy))) << a;
    if (a < 0.1) {
      EXPECT_NEAR(elements(stars_of(run.last), 0, 1).a / a, 1, 1e-9);
      EXPECT_LT(run.counts.steps, 2000);
    } else {
      EXPECT_LT(greatest_distance(run.last.position,
                                  runge_kutta(stars, method.settings.field, 20, 100'000).position),
                1e-6)
          << a;
    }
  }
}

TEST(InField, PairPlungesPastAPointMass) {
  const StarTable stars = shifted(two_stars(tilted(Kepler{.a = 0.2}.at(), 1)), {20, 0, 0}, {0, 1.2, 0});
  const Method method = with_field(method::direct6, "point:mass=100");
  EXPECT_LT(greatest_distance(evolve(method, stars, 15).position,
                              runge_kutta(stars, method.settings.field, 15, 200'000).position),
            1e-5);
}

TEST(InField, MiddleStarWithNoForceStaysAtTheCentre) {
  StarTable stars;
  for (const double x : {-1.0, 0.0, 1.0}) stars.add(1, {x, 0, 0}, {0, 1.118034 * x, 0});
  const Method method = with_field(method::direct6, "plummer:mass=1,scale=1");
  const Sample last = evolve(method, stars, 1);
  EXPECT_LT(norm(last.position[1]), 1e-10);
  EXPECT_LT(greatest_distance(last.position, runge_kutta(stars, method.settings.field, 1, 2000).position),
            1e-9);
}

TEST(InField, ClusterAboutABlackHoleKeepsItsEnergy) {
  const StarTable stars = model({.n = 300, .virial_ratio = 0.7});
  const Method method = with_field(method::split6, "point:mass=0.2");
  const History run(method, stars, 1);
  const double energy = total_energy(stars, method.settings.field);
  EXPECT_NEAR(total_energy(stars_of(run.last), method.settings.field) / energy, 1, 1e-6);
  EXPECT_LT(std::abs(run.energy_change() / energy), 1e-6);
}

class InOrbit : public testing::TestWithParam<Method> {};
INSTANTIATE_TEST_SUITE_P(Cluster, InOrbit,
                         testing::Values(method::leapfrog.softened(0.05), method::direct6, method::split4,
                                         method::split6),
                         testing::PrintToStringParamName());

TEST_P(InOrbit, BooksTheWorkOfAStrongTide) {
  const StarTable stars = shifted(model({.n = 200}), {30, 0, 0}, {-4, 12, 3});
  const Method method = with_field(GetParam(), small_galaxy);
  const History run(method, stars, 4);
  EXPECT_GT(std::abs(run.last.tidal_energy), 0.01);
  EXPECT_LT(std::abs(run.energy_change()) / 0.25, method.settings.scheme == Scheme::leapfrog ? 1e-4 : 4e-6);
  if (method.settings.softening > 0) return;
  const Field& field = method.settings.field;
  EXPECT_NEAR(total_energy(stars_of(run.last), field) / total_energy(stars, field), 1, 1e-7);
}

/// On the block clock, the errors of its orbits would add up to far more than the energy of that tide.
TEST(InField, HeavyHardPairInAStrongTideIsAveragedUnlessItIsFollowed) {
  StarTable stars = model({.n = 200});
  const Kepler pair{0.1, 4e-3, 0.7};
  stars.mass[0] = pair.mass;
  stars.position[0] = {0, 0, 8};
  split_star(stars, 0, tilted(pair.at(), 0.5));
  stars = shifted(stars, {20, 0, 0}, {0, 18.9, 0});
  Method method = with_field(method::split6, small_galaxy);
  const History averaged(method, stars, 2);
  method.settings.followed = {stars.id[0]};
  const History followed(method, stars, 2);
  EXPECT_LT(averaged.counts.blocks, 10 * 2 / pair.period());
  EXPECT_GT(followed.counts.blocks, 10 * 2 / pair.period());
  for (const History* run : {&averaged, &followed})
    EXPECT_NEAR(elements(stars_of(run->last), 0, 200).a / pair.a, 1, 1e-4);
}

TEST(InField, ClusterFarOutMovesAsItWouldAlone) {
  // The galaxy's tide is 2e-9 of the cluster's own, and the orbit holds 1e5 times its energy.
  const StarTable stars = model({.n = 300});
  const Vec3 x{3e6, 0, 0}, v{0, 150, 0};
  const History run(with_field(method::split6, "log:speed=150,core=1,flattening=1"), shifted(stars, x, v),
                    0.5);
  const History alone(method::split6, stars, 0.5);
  const double angle = 0.5 * v.y / x.x;
  const StarTable expected =
      shifted(stars_of(alone.last), x.x * Vec3{std::cos(angle), std::sin(angle), 0}, {});
  EXPECT_LT(greatest_distance(run.last.position, expected.position), 1e-4);
  EXPECT_LT(std::abs(run.energy_change()) / 0.25, 5e-7);
  EXPECT_LT(run.counts.steps, 1.1 * static_cast<double>(alone.counts.steps));
}

TEST(InField, FastOrbitDoesNotMagnifyTheErrorsOfTheClustersMomentum) {
  const StarTable stars = shifted(model({.n = 300}), {3e4, 0, 0}, {0, 300, 0});
  const Method method = with_field(method::split6, "point:mass=2.7e9");
  const auto engine = method.start(stars);
  while (engine->time() < 10) advance_to(*engine, Engine::Pause::check_due);
  const Field& field = method.settings.field;
  EXPECT_NEAR(total_energy(stars_of(engine->sample(engine->time())), field), total_energy(stars, field),
              2.5e-6);
}

TEST(InField, TidalTailsTakeFewSteps) {
  StarTable stars = model({.n = 300});
  for (Vec3& velocity : stars.velocity) velocity *= 1.5;
  stars = shifted(stars, {1000, 0, 0}, {0, 60, 0});
  const auto engine = with_field(method::split6, "log:speed=60,core=1,flattening=1").start(stars);
  advance_to(*engine, 1);
  const StepCounts bound = engine->counts();
  const Sample tails = advance_to(*engine, 200);
  EXPECT_GT(greatest_distance(tails.position, std::vector(stars.size(), tails.position[0])), 200);
  const StepCounts before = engine->counts();
  advance_to(*engine, 201);
  EXPECT_LT(engine->counts().far_steps - before.far_steps, bound.far_steps / 2);
}

/// Tracers on circles about the origin, before the stars and among them.
StarTable among_tracers(const StarTable& stars, std::size_t tracers, double least_radius) {
  StarTable all;
  for (std::size_t k = 0; k < tracers; ++k) {
    const double angle = 2.4 * static_cast<double>(k), r = least_radius * (1.5 + std::sin(7 * angle) / 2);
    const Relative orbit = tilted({r * Vec3{std::cos(angle), std::sin(angle), 0},
                                   Vec3{-std::sin(angle), std::cos(angle), 0} / std::sqrt(r)},
                                  3 * angle);
    all.add(0, orbit.r, orbit.v);
    if (k < stars.size()) all.add(stars.mass[k], stars.position[k], stars.velocity[k]);
  }
  return all;
}

TEST(Tracers, FeelAPairAndLeaveItAlone) {
  const Kepler pair;
  StarTable stars = among_tracers(two_stars(pair.at()), 500, 5);
  stars.add(0, stars.position[0], stars.velocity[0]);
  const Sample last = evolve(method::direct6, stars, 10);
  EXPECT_LT(norm(last.position[3] - last.position[1] - pair.at(10).r), 1e-6);
  EXPECT_EQ(last.position.back(), last.position[0]);
  const std::vector<std::size_t> rows{0, 1, 2, 3, 4};
  EXPECT_LT(greatest_distance(select<Vec3>(last.position, rows),
                              runge_kutta(select(stars, rows), {}, 10, 4000).position),
            1e-5);
  EXPECT_NEAR(
      last.potential[0],
      -0.5 / norm(last.position[0] - last.position[1]) - 0.5 / norm(last.position[0] - last.position[3]),
      1e-14);
}

TEST(Tracers, AtOnePointInAFewBodyProblemStayTogether) {
  StarTable stars;
  stars.add(1, {}, {});
  for (int copy = 0; copy < 2; ++copy) stars.add(0, Kepler{}.at().r, Kepler{}.at().v);
  const Sample last = evolve(method::direct6, stars, 10);
  EXPECT_LT(norm(last.position[1] - Kepler{}.at(10).r), 1e-9);
  EXPECT_EQ(last.position[1], last.position[2]);
}

TEST(Tracers, InAClusterMoveAsWithAllPairs) {
  const StarTable cluster = model({.n = 200}), stars = among_tracers(cluster, 600, 0.7);
  const History run(method::split6, stars, 0.25);
  EXPECT_LT(greatest_distance(run.last.position, evolve(method::direct6.scaled(0.4), stars, 0.25).position),
            1e-3);
  EXPECT_LT(std::abs(run.energy_change()) / 0.25, 1e-6);
}

TEST(Tracers, ThatPassThroughAHardPairMeetItsStars) {
  StarTable stars = model({.n = 200});
  const Kepler pair{stars.mass[0], 1e-4};
  const Vec3 x = stars.position[0], v = stars.velocity[0];
  split_star(stars, 0, pair.at());
  stars.add(0, x + pair.a * Vec3{40, 0.3, 1}, v + Vec3{-5, 0, 0});
  const double end = 20 * pair.period();
  const Sample expected = evolve(method::hermite6.scaled(0.1), stars, end),
               last = evolve(method::split6, stars, end);
  EXPECT_LT(norm(last.velocity.back() - expected.velocity.back()),
            0.01 * norm(expected.velocity.back() - stars.velocity.back()));
}

TEST(Tracers, AloneInAFieldKeepTheirEnergies) {
  const StarTable stars = among_tracers({}, 50, 1);
  const Method method = with_field(method::direct6, "hernquist:mass=2,scale=0.5");
  const Sample last = evolve(method, stars, 10);
  const Field& field = method.settings.field;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const auto energy = [&](const auto& at) {
      return dot(at.velocity[i], at.velocity[i]) / 2 + field.potential(at.position[i]);
    };
    EXPECT_NEAR(energy(last) / energy(stars), 1, 1e-5);
  }
}

}  // namespace
}  // namespace tucana::test
