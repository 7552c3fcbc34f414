// Pairs that the device follows along their orbits, and the tide of distant stars.

#include "core/random.hpp"
#include "engine/harness.hpp"
#include "subsystems/tolerances.hpp"
#include "support/multiples.hpp"

namespace tucana::test {
namespace {

/// Without subsystems, and with short steps.
const Method true_motion = method::hermite6.scaled(0.25);

/// A light pair and a star that passes it, in rows 64 to 66 of a cluster. The star is in the middle one.
struct Flyby {
  static constexpr std::size_t first = 64, third = 65, second = 66;
  static constexpr double mass = 1e-5, a = 1e-4;

  /// The third star has the pair's mass, and goes from `start` before the pair to as far beyond. That and
  /// `miss` are in apocentres, and `speed` is in orbital speeds.
  Flyby(double e, double share, double start, double miss, double speed, Random& random) {
    const Kepler pair{mass, a, e};
    const double v = speed * std::sqrt(mass / a);
    duration = 2 * start * a * (1 + e) / v;
    stars.add(2 * mass, {0.3, 0.2, 0.1}, {});
    split_star(stars, first, {a * (1 + e) * Vec3{start, miss, 0}, {-v, 0, 0}});
    split_star(stars, first, tilted(pair.at(pair.period() * random.uniform()), random.angle()), share);
  }

  /// The velocity of the third star, as the pair's centre of mass sees it.
  static Vec3 parting(const StarTable& end) {
    return end.velocity[third] - centre_of_mass(std::array{end.body(first), end.body(second)}).velocity;
  }

  StarTable stars = model({.n = 64});
  double duration;
};

class PerturbedPair : public testing::TestWithParam<Method> {
 protected:
  const Method& method = GetParam();
  Random random{7, Random::Stream::binaries};
};
INSTANTIATE_TEST_SUITE_P(Subsystems, PerturbedPair,
                         testing::Values(method::split4, method::split6, method::portable_split6),
                         testing::PrintToStringParamName());

const std::pair<double, double> shapes_and_shares[] = {
    {0, 0.5}, {0.5, 0.3}, {0.99, 0.5}, {0.3, 0}, {0.7, 1e-6}};

Elements orbit_in(const StarTable& stars) { return elements(stars, Flyby::first, Flyby::second); }

TEST_P(PerturbedPair, AndThePassingStarMoveAsDirectIntegrationSays) {
  for (const auto& [e, share] : shapes_and_shares) {
    SCOPED_TRACE(fmt::format("e {}, share {}", e, share));
    const Flyby flyby(e, share, 4, 4 + random.uniform(), 1.5 + random.uniform(), random);
    const Sample last = evolve(method, flyby.stars, flyby.duration);
    EXPECT_EQ(last.treatments.perturbed, 1U);
    const StarTable found = moved(flyby.stars, last),
                    expected = moved(flyby.stars, evolve(true_motion, flyby.stars, flyby.duration));
    const Elements before = orbit_in(flyby.stars);
    EXPECT_LT(norm(orbit_in(found).e - orbit_in(expected).e), 1e-3 * norm(orbit_in(expected).e - before.e));
    EXPECT_NEAR(orbit_in(found).a, orbit_in(expected).a, 2e-5 * before.a);
    EXPECT_LT(norm(Flyby::parting(found) - Flyby::parting(expected)), 1e-5 * norm(Flyby::parting(expected)));
  }
}

TEST_P(PerturbedPair, IsAveragedBeforeAndAfterAPassage) {
  for (const auto& [e, share] : shapes_and_shares) {
    SCOPED_TRACE(fmt::format("e {}, share {}", e, share));
    const Flyby flyby(e, share, 40, 4 + random.uniform(), 1.5 + random.uniform(), random);
    const auto engine = method.start(flyby.stars);
    EXPECT_EQ(advance_to(*engine, flyby.duration / 10).treatments.perturbed, 0U);
    EXPECT_EQ(advance_to(*engine, flyby.duration / 2).treatments.perturbed, 1U);
    const Sample last = advance_to(*engine, flyby.duration);
    EXPECT_EQ(last.treatments.perturbed, 0U);
    const Elements found = orbit_in(moved(flyby.stars, last)),
                   expected = orbit_in(moved(flyby.stars, evolve(true_motion, flyby.stars, flyby.duration)));
    // Averaging leaves out ripples of the size of its limit for gamma.
    const double ripple = Tolerances::of(1, 0).soft_tide;
    EXPECT_LT(norm(found.e - expected.e), ripple + 0.01 * norm(expected.e - orbit_in(flyby.stars).e));
    EXPECT_NEAR(found.a, expected.a, ripple * Flyby::a);
  }
}

TEST_P(PerturbedPair, TakesNoStepsForItsPericentres) {
  const Flyby flyby(0.999, 0.5, 30, 5, 1, random);
  const auto engine = method.start(flyby.stars), direct = method::direct6.start(flyby.stars);
  advance_to(*engine, flyby.duration);
  advance_to(*direct, flyby.duration);
  EXPECT_LT(3 * engine->counts().blocks, direct->counts().blocks);
}

/// The tide of the passing star holds 1e-4 to 1e-3 of the cluster's energy.
TEST_P(PerturbedPair, StaysOffTheClockIfItIsHeavyButFast) {
  for (const auto& [mass, share] : {std::pair{0.05, 0.02}, {0.02, 0.5}}) {
    const Kepler pair{mass, 5e-4, 0.9};
    const double apocentre = pair.a * (1 + pair.e), speed = 0.7 * std::sqrt(mass / pair.a), third = mass / 5;
    SCOPED_TRACE(fmt::format("share {}", share));
    StarTable stars = model({.n = 64});
    stars.add(pair.mass + third, {0.3, 0.2, 0.1}, {});
    split_star(stars, Flyby::first, {apocentre * Vec3{6, 4, 0}, {-speed, 0, 0}}, third / (pair.mass + third));
    split_star(stars, Flyby::first, tilted(pair.at(), 0.7), share);
    const double duration = 12 * apocentre / speed;
    const auto engine = method.start(stars);
    const Sample last = advance_to(*engine, duration);
    const Elements found = orbit_in(moved(stars, last)),
                   expected = orbit_in(moved(stars, evolve(true_motion, stars, duration)));
    EXPECT_LT(engine->counts().blocks, 200);
    EXPECT_LT(norm(found.e - expected.e), 1e-3 * norm(expected.e - orbit_in(stars).e));
    EXPECT_NEAR(found.a, expected.a, 1e-6 * pair.a);
    EXPECT_LT(energy_error(stars, last), 1e-6);
  }
}

/// A passage changes the pair's size, and with it the distance within which stars feel its quadrupole. That
/// limit sweeps over the stars of a clump, and each makes the force jump. The steps are those of a fourth
/// redo.
TEST_P(PerturbedPair, KeepsItsStepsThroughJumpsOfTheForce) {
  const Kepler pair{2e-3, 4e-4, 0.6};
  const double apocentre = pair.a * (1 + pair.e), speed = std::sqrt(pair.mass / pair.a);
  for (int trial = 0; trial < 3; ++trial) {
    StarTable stars = model({.n = 64});
    const Vec3 place{3, 0, 0};
    stars.add(2 * pair.mass, place, {});
    split_star(stars, Flyby::first, {apocentre * Vec3{4, 4, 0}, {-speed, 0, 0}});
    split_star(stars, Flyby::first, tilted(pair.at(pair.period() * random.uniform()), random.angle()));
    for (int k = 0; k < 20; ++k) {
      const Vec3 outward = random.direction();
      stars.add(1e-2, place + (0.125 + 0.01 * random.uniform()) * outward, 3 * random.uniform() * outward);
    }
    const auto engine = method.start(stars);
    engine->set_step_factor(1.0 / 16);
    const double duration = 8 * apocentre / speed;
    EXPECT_LT(energy_error(stars, advance_to(*engine, duration)), 1e-6);
    EXPECT_GT(engine->shortest_steps(1).front().step, 1e-5 * duration);
  }
}

TEST_P(PerturbedPair, HasTheSameBitsHoweverItIsWatchedAndRestored) {
  const Flyby flyby(0.6, 0.4, 30, 4, 2, random);
  auto engine = method.start(flyby.stars);
  std::size_t perturbed = 0;
  for (int look = 1; look < 20; ++look) {
    perturbed += advance_to(*engine, flyby.duration * look / 20).treatments.perturbed;
    engine = method.resume(flyby.stars, engine->save());
  }
  EXPECT_GT(perturbed, 3U);
  EXPECT_TRUE(same_bits(advance_to(*engine, flyby.duration), evolve(method, flyby.stars, flyby.duration)));
}

TEST(DistantStars, TurnAPairThatHasOnlyLightNeighbours) {
  const Vec3 x{4, 0, 0}, v{0, 0.5, 0};
  StarTable stars = with_clump(model({.n = 128}), 100, 1e-12, 0.1, x, v);
  const Kepler pair{1e-6, 1e-4, 0.6};
  const std::size_t first = stars.size();
  stars.add(pair.mass, x, v);
  const std::size_t second = split_star(stars, first, tilted(pair.at(), 0.7));
  const double time = 80 * pair.period();
  const Vec3 before = elements(stars, first, second).e,
             expected = elements(moved(stars, evolve(true_motion, stars, time)), first, second).e;
  for (const Method& method : {method::split6, method::tree6}) {
    const Sample end = evolve(method, stars, time);
    EXPECT_EQ(end.leader[second], end.leader[first]) << "the pair is averaged";
    EXPECT_LT(norm(elements(moved(stars, end), first, second).e - expected), 0.15 * norm(expected - before))
        << method.name;
  }
}

}  // namespace
}  // namespace tucana::test
