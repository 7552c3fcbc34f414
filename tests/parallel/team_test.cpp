// Several devices must give the bits of one. The settings are those of tests/integrate, whose kernels are
// cached.
#include <gmock/gmock.h>

#include <cstring>

#include "engine/engine.hpp"
#include "gravity/device_team.hpp"
#include "gravity/kernel_shape.hpp"
#include "gravity/potential.hpp"
#include "models/model.hpp"
#include "support/environment.hpp"

namespace tucana::test {
namespace {

// With one thread, small passes gain from being shared on any machine.
const ScopedVariable old_thread_count("POCL_MAX_PTHREAD_COUNT", "1"),
    thread_count("POCL_CPU_MAX_CU_COUNT", "1");

struct Case {
  std::string name;
  ModelSettings model;
  EngineSettings settings;
  double until;
  std::vector<int> team_sizes;
  bool portable = false;
  bool tracers = false;  ///< every third star

  friend void PrintTo(const Case& test, std::ostream* stream) { *stream << test.name; }
};

struct Result {
  Sample sample;
  std::vector<Traffic> traffic;
};

Result evolve(const StarTable& stars, const Case& test, int devices) {
  DeviceTeam team(std::vector<std::string>(devices, "cpu"), {.portable_kernels = test.portable});
  const auto engine = make_engine(team.device(), stars, test.settings);
  while (engine->advance(test.until) != Engine::Pause::reached) {
  }
  return {engine->sample(test.until), team.traffic()};
}

StarTable stars_of(const ModelSettings& model) {
  DeviceTeam team(std::vector<std::string>{"cpu"}, {});
  return make_model(model, [&](const StarTable& stars, std::size_t targets) {
    return Potentials(team.device())(stars, 0, targets);
  });
}

template <class T>
bool same_bits(const std::vector<T>& one, const std::vector<T>& other) {
  return one.size() == other.size() && std::memcmp(one.data(), other.data(), sizeof(T) * one.size()) == 0;
}

using Team = testing::TestWithParam<Case>;

TEST_P(Team, GivesTheBitsOfOneDevice) {
  const Case& test = GetParam();
  StarTable stars = stars_of(test.model);
  for (std::size_t i = 0; test.tracers && i < stars.size(); i += 3) stars.mass[i] = 0;
  const Result alone = evolve(stars, test, 1);
  for (const int devices : test.team_sizes) {
    const Result shared = evolve(stars, test, devices);
    EXPECT_TRUE(same_bits(shared.sample.position, alone.sample.position)) << devices;
    EXPECT_TRUE(same_bits(shared.sample.velocity, alone.sample.velocity)) << devices;
    EXPECT_TRUE(same_bits(shared.sample.potential, alone.sample.potential)) << devices;
    ASSERT_EQ(shared.traffic.size(), 2) << "both forces and potentials must have been shared";
    EXPECT_GE(shared.traffic.front().passes, 3);
  }
}

// Past 16,384 stars a pass has several chunks and batches. Pairs put followers before the targets.
INSTANTIATE_TEST_SUITE_P(
    Passes, Team,
    testing::Values(
        Case{"one_chunk", {.n = 3001, .binary_fraction = 0.1}, {}, 0.07, {2, 3, 4}},
        Case{"many_batches", {.n = 17003}, {}, 0.004, {3, 7}},
        Case{"all_pairs",
             {.n = 2003, .binary_fraction = 0.1},
             {.scheme = Scheme::hermite4, .neighbours = Neighbours::off},
             0.01,
             {3}},
        Case{"tracers", {.n = 3001}, {}, 0.03, {3}, false, true},
        Case{"all_pairs_and_tracers", {.n = 3001}, {.neighbours = Neighbours::off}, 0.005, {3}, false, true},
        Case{"gpu_layout", {.n = 1201}, {}, 0.01, {3}, true}),
    testing::PrintToStringParamName());

/// One program serves both there, so limits for another bundle would leave targets out.
TEST(PortableKernels, AreTheSameForNarrowAndWidePasses) {
  const Device device({.portable_kernels = true});
  for (const int order : {2, 4, 6}) {
    EXPECT_EQ(KernelShape(device, {.order = order}, PassWidth::narrow).defines(),
              KernelShape(device, {.order = order}).defines());
  }
}

TEST(SmallPasses, AreNotShared) {
  const Case few{.model = {.n = 200}, .until = 0.1};
  EXPECT_THAT(evolve(stars_of(few.model), few, 2).traffic, testing::IsEmpty());
}

}  // namespace
}  // namespace tucana::test
