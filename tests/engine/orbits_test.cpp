// The schemes, on few bodies whose motion is known.

#include <numbers>

#include "engine/harness.hpp"
#include "support/errors.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

using std::numbers::pi;
using testing::ContainsRegex;

/// Of total mass 1 and semi-major axis 1, at `time` after apocentre: the second body less the first.
std::pair<Vec3, Vec3> kepler_solution(double e, double time) {
  const double mean_anomaly = std::fmod(pi + time, 2 * pi);
  double E = pi;
  for (int turn = 0; turn < 100; ++turn) E -= (E - e * std::sin(E) - mean_anomaly) / (1 - e * std::cos(E));
  const double b = std::sqrt(1 - e * e);
  return {Vec3{std::cos(E) - e, b * std::sin(E), 0},
          Vec3{-std::sin(E), b * std::cos(E), 0} / (1 - e * std::cos(E))};
}

StarTable kepler_pair(double e, double second_mass = 0.25) {
  const auto [r, v] = kepler_solution(e, 0);
  StarTable stars;
  stars.add(1 - second_mass, -second_mass * r, -second_mass * v);
  stars.add(second_mass, (1 - second_mass) * r, (1 - second_mass) * v);
  return stars;
}

double kepler_error(const Sample& sample, double e, double time) {
  return norm(sample.position[1] - sample.position[0] - kepler_solution(e, time).first);
}

template <class Check>
void for_kepler_orbits(const Check& check) {
  for (const double e : {0.0, 0.5, 0.9, 0.999}) {
    for (const double second_mass : {0.5, 1e-6}) {
      SCOPED_TRACE(fmt::format("e = {}, second mass {}", e, second_mass));
      check(kepler_pair(e, second_mass), e, 3.3 * 2 * pi);
    }
  }
}

StarTable falling_pair() {
  StarTable stars;
  stars.add(0.5, {-0.5, 0, 0}, {});
  stars.add(0.5, {0.5, 0, 0}, {});
  return stars;
}

class EveryScheme : public testing::TestWithParam<Method> {
 protected:
  const Method& method = GetParam();
  const bool is_leapfrog = method.settings.scheme == Scheme::leapfrog;
};
INSTANTIATE_TEST_SUITE_P(Orbits, EveryScheme,
                         testing::Values(method::leapfrog, method::hermite4, method::hermite6,
                                         method::portable_hermite4),
                         testing::PrintToStringParamName());

class EveryHermite : public EveryScheme {};
INSTANTIATE_TEST_SUITE_P(Orbits, EveryHermite,
                         testing::Values(method::hermite4, method::hermite6, method::split4, method::split6),
                         testing::PrintToStringParamName());

TEST_P(EveryScheme, HasItsOrder) {
  constexpr double e = 0.5, time = 5;
  const auto error = [&](double factor) {
    return kepler_error(evolve(method.scaled(factor), kepler_pair(e), time), e, time);
  };
  const double order = is_leapfrog ? 2 : method.settings.scheme == Scheme::hermite4 ? 4 : 6;
  EXPECT_NEAR(std::log2(error(1) / error(0.25)) / 2, order, order / 10);
}

TEST_P(EveryScheme, FollowsTheFigureEight) {
  const StarTable stars = figure_eight();
  const auto engine = method.scaled(is_leapfrog ? 1.0 / 16 : 0.125).start(stars);
  const std::vector<Vec3> at_1{
      {0.993582920, 0.219204947, 0}, {-0.050734285, 0.046861247, 0}, {-0.942848635, -0.266066194, 0}};
  EXPECT_LT(greatest_distance(advance_to(*engine, 1).position, at_1), 2e-8);
  EXPECT_LT(greatest_distance(advance_to(*engine, 6.32591398).position, stars.position), 2e-7);
}

TEST_P(EveryScheme, FallsFromRestAsTheCycloidSays) {
  constexpr double angle = 2;
  const Sample end = evolve(method.scaled(0.25), falling_pair(), (angle + std::sin(angle)) / std::sqrt(8.0));
  EXPECT_NEAR(end.position[1].x - end.position[0].x, (1 + std::cos(angle)) / 2, is_leapfrog ? 1e-6 : 1e-7);
}

TEST_P(EveryScheme, MovesOneStarInAStraightLine) {
  for (const double mass : {1.0, 0.0}) {
    for (const double speed : {1.0, 0.0}) {
      StarTable star;
      star.add(mass, {0, 3, 0}, {speed, 0, 0});
      const Sample end = evolve(method, star, 2);
      EXPECT_LT(norm(end.position[0] - Vec3{2 * speed, 3, 0}), 1e-12);
      EXPECT_TRUE(end.velocity == star.velocity);
      EXPECT_EQ(end.potential[0], 0);
    }
  }
}

TEST_P(EveryScheme, SoftensAsPlummerDoes) {
  constexpr double softening = 0.75, time = 5;
  const double angular_speed = std::pow(1 + softening * softening, -0.75);
  StarTable stars = falling_pair();
  stars.velocity = {{0, -angular_speed / 2, 0}, {0, angular_speed / 2, 0}};
  const Sample end = evolve(method.softened(softening).scaled(0.25), stars, time);
  EXPECT_LT(
      norm(2 * end.position[1] - Vec3{std::cos(angular_speed * time), std::sin(angular_speed * time), 0}),
      1e-6);
  EXPECT_NEAR(end.potential[0], -0.5 / 1.25, 1e-7);
}

TEST_P(EveryScheme, NamesAStarThatIsNotFinite) {
  StarTable stars = kepler_pair(0.5);
  stars.add(1, {5, 0, 0}, {0, NAN, 0});
  stars.id = {101, 102, 103};
  EXPECT_THAT([&] { evolve(method, stars, 1); },
              testing::ThrowsMessage<Error>(testing::AllOf(testing::HasSubstr("star 103"),
                                                           testing::Not(testing::HasSubstr("of star 101")))));
}

TEST_P(EveryHermite, ConvergesOnKeplerOrbits) {
  for_kepler_orbits([&](const StarTable& stars, double e, double time) {
    EXPECT_LT(kepler_error(evolve(method.scaled(0.0625), stars, time), e, time), 1e-6);
  });
}

TEST(Defaults, KeepTheEnergyOfKeplerOrbits) {
  for_kepler_orbits([](const StarTable& stars, double e, double time) {
    for (const Method& method : {method::direct4, method::direct6}) {
      const Sample end = evolve(method, stars, time);
      EXPECT_LT(energy_error(stars, end), 1e-6 * time) << method.name;
      EXPECT_LT(kepler_error(end, e, time), 1e-3) << method.name;
    }
  });
}

TEST_P(EveryHermite, CarriesAMasslessStarRoundAHeavyOne) {
  EXPECT_LT(kepler_error(evolve(method, kepler_pair(0.7, 0), 10), 0.7, 10), 1e-3);
}

TEST_P(EveryHermite, LeavesAStarAtRestThatFeelsNoForce) {
  for (const Vec3 centre : {Vec3(), Vec3{0.1, 0.7, -0.3}}) {
    StarTable stars;
    for (const double side : {-1, 0, 1}) stars.add(1, centre + Vec3{side, 0, 0}, {0, side * 1.118034, 0});
    const auto engine = method.start(stars);
    const Sample end = advance_to(*engine, 1);
    EXPECT_LT(norm(end.position[1] - centre), 1e-10);
    EXPECT_LT(energy_error(stars, end), 1e-6);
    EXPECT_LT(engine->counts().blocks, 1000);
  }
}

TEST_P(EveryHermite, StartsThePythagoreanProblemFromRest) {
  StarTable stars;
  stars.add(3, {1, 3, 0}, {});
  stars.add(4, {-2, -1, 0}, {});
  stars.add(5, {1, -1, 0}, {});
  const std::vector<Vec3> at_10{
      {0.7784804, 0.1413923, 0}, {-2.0250925, 0.0972194, 0}, {1.1529857, -0.1626109, 0}};
  EXPECT_LT(greatest_distance(evolve(method.scaled(0.0625), stars, 10).position, at_10), 1e-6);
}

TEST_P(EveryHermite, DoesNotStepOverADistantStarThatComesFast) {
  constexpr double speed = 100, miss = 0.01;
  StarTable stars;
  stars.add(1, {-1000, miss, 0}, {speed, 0, 0});
  stars.add(1, {}, {});
  const Sample end = evolve(method, stars, 20);
  const Vec3 v = end.velocity[0] - end.velocity[1];
  EXPECT_NEAR(std::atan2(-v.y, v.x), 2 * std::atan(2 / (miss * speed * speed)), 1e-6);
}

TEST_P(EveryHermite, ReboundsFromAHeadOnFallOrNamesTheTimeAndThePair) {
  StarTable stars = falling_pair();
  stars.id = {41, 42};
  const auto engine = method.start(stars);
  try {
    EXPECT_LT(energy_error(stars, advance_to(*engine, 2)), 2e-6);
  } catch (const IntegrationError& error) {
    EXPECT_THAT(error.what(), ContainsRegex("t = 1\\.1107.*star 4[12].*star 4[12]"));
    EXPECT_LT(engine->shortest_steps(1).at(0).step, 1e-12);
    engine->roll_back();
    EXPECT_LT(energy_error(stars, advance_to(*engine, 0.5)), 1e-6);
  }
}

}  // namespace
}  // namespace tucana::test
