// What must not change a single bit of a trajectory, and what the run loop's controls do to it.

#include <cstdio>

#include "device/binary_cache.hpp"
#include "device/choice.hpp"
#include "engine/harness.hpp"
#include "gravity/potential.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

using Pause = Engine::Pause;

/// Goes on from a pause in three ways: as it is, from its saved state, and as a run that never paused.
void expect_resumable(const Method& method, const StarTable& stars, Engine& paused, double end) {
  const auto restored = method.resume(stars, paused.save());
  EXPECT_EQ(restored->time(), paused.time());
  const auto unbroken = method.start(stars);
  const Sample expected = advance_to(*unbroken, end);
  for (Engine* engine : {&paused, restored.get()}) {
    EXPECT_TRUE(same_bits(advance_to(*engine, end), expected));
    EXPECT_EQ(engine->counts().steps, unbroken->counts().steps);
    EXPECT_EQ(engine->counts().blocks, unbroken->counts().blocks);
  }
}

class Exactness : public testing::TestWithParam<Method> {
 protected:
  const Method& method = GetParam();
  const bool is_leapfrog = method.settings.scheme == Scheme::leapfrog;
  /// The portable layout is slow on a CPU.
  const StarTable stars = model({.n = method.layout == Layout::portable ? 101U : 301U,
                                 .imf = Imf::salpeter,
                                 .mass_range = Range{1, 10}});
};
INSTANTIATE_TEST_SUITE_P(Every, Exactness,
                         testing::Values(method::leapfrog.softened(0.02), method::hermite4, method::hermite6,
                                         method::split4, method::split6, method::portable_split6),
                         testing::PrintToStringParamName());

TEST_P(Exactness, RepeatsFromTheSettingsInForce) {
  const auto first = method.start(stars);
  const Method again{.settings = first->settings(), .layout = method.layout};
  EXPECT_TRUE(same_bits(advance_to(*first, 0.5), evolve(again, stars, 0.5)));
}

TEST_P(Exactness, IsNotDisturbedByLooking) {
  const auto watched = method.start(stars);
  watched->sample(0);
  for (const double time : {0.0, 1e-9, 0.1, 0.1, 0.125, 0.25, 0.2500001, 0.3, 0.5}) {
    const Sample sample = advance_to(*watched, time);
    EXPECT_LT(energy_error(stars, sample, method.settings.softening), is_leapfrog ? 1e-4 : 1e-6) << time;
    watched->predicted_stars();
    watched->save();
    watched->shortest_steps(3);
  }
  EXPECT_TRUE(same_bits(advance_to(*watched, 0.6), evolve(method, stars, 0.6)));
}

TEST_P(Exactness, SamplesThePotentialOfItsOwnPositions) {
  const Sample sample = evolve(method, stars, 0.1);
  const StarTable end = moved(stars, sample);
  const std::vector<double> potential = potentials_on_host(end, method.settings.softening);
  EXPECT_THAT(sample.potential, testing::Pointwise(testing::DoubleNear(1e-12), potential));
}

TEST_P(Exactness, ResumesFromTheStart) { expect_resumable(method, stars, *method.start(stars), 0.3); }

TEST_P(Exactness, ResumesFromAnyTimeReached) {
  for (const double time : {0.0, 0.1, 0.25}) {
    const auto engine = method.start(stars);
    advance_to(*engine, time);
    expect_resumable(method, stars, *engine, 0.3);
  }
}

TEST_P(Exactness, ResumesFromACheck) {
  const auto engine = method.start(stars);
  advance_to(*engine, Pause::check_due);
  engine->set_rollback_point();
  expect_resumable(method, stars, *engine, engine->time() + 0.3);
}

TEST_P(Exactness, RewindsToTheMarkAndKeepsItInASavedState) {
  const auto engine = method.start(stars);
  advance_to(*engine, Pause::check_due);
  const double time = engine->time();
  const Sample marked = engine->sample(time);
  engine->set_rollback_point();
  engine->set_step_factor(0.5);
  advance_to(*engine, time + 0.2);
  const std::uint64_t steps = engine->counts().steps;
  const auto restored = method.resume(stars, engine->save());

  for (Engine* each : {engine.get(), restored.get()}) {
    each->roll_back();
    EXPECT_EQ(each->time(), time);
    EXPECT_EQ(each->counts().steps, steps);
    EXPECT_TRUE(same_bits(each->sample(time), marked));
  }
  const auto restored_after_rewind = method.resume(stars, engine->save());
  const Sample end = advance_to(*engine, time + 0.3);
  EXPECT_TRUE(same_bits(advance_to(*restored, time + 0.3), end));
  EXPECT_TRUE(same_bits(advance_to(*restored_after_rewind, time + 0.3), end));
}

TEST_P(Exactness, TakesShorterStepsAfterARewind) {
  const auto engine = method.start(stars);
  const Sample coarse = advance_to(*engine, 0.25);
  const auto coarse_steps = static_cast<double>(engine->counts().steps);
  engine->roll_back();
  engine->set_step_factor(0.25);
  const Sample fine = advance_to(*engine, 0.25);
  EXPECT_NEAR(static_cast<double>(engine->counts().steps) / coarse_steps - 1, 4, 1.5);
  const Sample finest =
      evolve(method::hermite6.scaled(0.125).softened(method.settings.softening), stars, 0.25);
  EXPECT_LT(greatest_distance(fine.position, finest.position),
            greatest_distance(coarse.position, finest.position) / 8);
}

TEST_P(Exactness, ScalesByPowersOfTwo) {
  const Sample expected = evolve(method, stars, 0.3);
  for (const auto& [length, speed] : {std::pair{0x1p-10, 0x1p6}, {0x1p70, 0x1p12}, {0x1p-90, 0x1p-30}}) {
    StarTable scaled = stars;
    for (double& mass : scaled.mass) mass *= length * speed * speed;
    for (Vec3& x : scaled.position) x *= length;
    for (Vec3& v : scaled.velocity) v *= speed;
    Method scaled_method = method.softened(method.settings.softening * length);
    scaled_method.settings.dt *= length / speed;
    Sample end = evolve(scaled_method, scaled, 0.3 * length / speed);
    for (Vec3& x : end.position) x *= 1 / length;
    for (Vec3& v : end.velocity) v *= 1 / speed;
    EXPECT_TRUE(same_bits(end, expected)) << length;
  }
}

TEST_P(Exactness, MovesAlikeInADistantFastFrameAtALateTime) {
  const Vec3 offset{1e5, -3e4, 7}, drift{-200, 0, 900};
  StarTable shifted = stars;
  shifted.time = 1000;
  for (Vec3& x : shifted.position) x += offset;
  for (Vec3& v : shifted.velocity) v += drift;
  Sample end = evolve(method, shifted, 1000.25);
  for (Vec3& x : end.position) x -= offset + 0.25 * drift;
  EXPECT_LT(greatest_distance(end.position, evolve(method, stars, 0.25).position), 1e-5);
}

TEST_P(Exactness, RefusesTheStateOfOtherStars) {
  const State other = method.start(model({.n = 50}))->save();
  EXPECT_THROW(method.resume(stars, other), InputError);
}

TEST(Breather, CanBeResumedFrom) {
  // The knot makes so much work that the first check is a long way off.
  const StarTable stars = with_clump(model({.n = 201}), 100, 0.1, 1e-3, {1, 0, 0});
  for (const Method& method : {method::hermite4.softened(1e-5), method::split6.softened(1e-5)}) {
    SCOPED_TRACE(method.name);
    const auto engine = method.start(stars);
    advance_to(*engine, Pause::yield);
    expect_resumable(method, stars, *engine, 1.1 * engine->time() + 1e-4);
  }
}

TEST(ShortestSteps, AreThoseOfTheClosestPair) {
  StarTable stars = model({.n = 64});
  stars.position[40] = stars.position[7] + Vec3{1e-3, 0, 0};
  stars.velocity[40] = stars.velocity[7] + Vec3{0, 5, 0};
  const auto engine = method::hermite6.start(stars);
  advance_to(*engine, 0.01);
  const std::vector<StarStep> steps = engine->shortest_steps(3);
  ASSERT_EQ(steps.size(), 3);
  EXPECT_THAT((std::vector{steps[0].id, steps[1].id}), testing::UnorderedElementsAre(8, 41));
  EXPECT_LT(steps[1].step, steps[2].step);
}

/// PoCL reads its thread count once, so each count needs a process of its own. A death test in the
/// "threadsafe" style starts this test afresh in one.
TEST(PoclThreads, DoNotChangeTheBits) {
  const std::vector<DeviceInfo> devices = list_devices();
  const auto pocl = std::ranges::find(devices, "Portable Computing Language", &DeviceInfo::platform);
  if (pocl == devices.end()) GTEST_SKIP() << "PoCL is not installed";
  Device device({.selector = std::to_string(pocl->index)});
  std::string bits;
  for (const Method& method : {method::split6, method::direct6}) {
    const Sample end = advance_to(*make_engine(device, model({.n = 2501}), method.settings), 0.05);
    bits +=
        fingerprint({reinterpret_cast<const char*>(end.velocity.data()), sizeof(Vec3) * end.velocity.size()});
  }

  const auto report = [&] {
    std::fprintf(stderr, "%u threads: %s", device.info().compute_units, bits.c_str());
    std::_Exit(0);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const std::string threads : {"1", "5"}) {
    const ScopedVariable old_name("POCL_MAX_PTHREAD_COUNT", threads),
        new_name("POCL_CPU_MAX_CU_COUNT", threads);
    EXPECT_EXIT(report(), testing::ExitedWithCode(0), fmt::format("{} threads: {}", threads, bits));
  }
}

}  // namespace
}  // namespace tucana::test
