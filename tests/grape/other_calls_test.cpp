// GRAPE-5, the sixth order, and what the libraries share.
#include <dlfcn.h>

#include <fstream>
#include <thread>

#include "core/errors.hpp"
#include "grape/card.hpp"
#include "grape/devices.hpp"
#include "reference.hpp"

#include "support/environment.hpp"
#include "support/scratch.hpp"
#include "tucana/grape5.h"
#include "tucana/grape6.h"
#include "tucana/sixth_order.h"

namespace tucana::test {
namespace {

std::vector<double> masses(const Stars& stars) {
  std::vector<double> mass;
  for (const Star& star : stars) mass.push_back(star.mass);
  return mass;
}

/// `softening2` gives that of each target.
template <class Softening>
testing::AssertionResult is_grape5_force(const Call& call, const Stars& sources, Softening softening2) {
  for (int i = 0; i < call.count; ++i) {
    Star target = call.targets[i];
    if (softening2(i) > 0) target.id = -1;
    if (auto result = call.agrees(i, pull_on(target, sources, softening2(i)), 1, -1, float_tolerance);
        !result)
      return result;
  }
  return testing::AssertionSuccess();
}

TEST(Grape5, ASourceOnTheTargetAddsToThePotentialOnlyIfSoftened) {
  const Stars stars = random_stars(1100, 0, 1);
  const std::vector<double> mass = masses(stars);
  Call call(stars);
  g5_open();
  g5_set_n(1100);
  g5_set_xmj(0, 600, call.x.c(), mass.data());
  g5_set_jp(600, 500, mass.data(), call.x.c());
  for (const double eps : {0.0, 0.03}) {
    g5_set_eps_to_all(eps);
    g5_calculate_force_on_x(call.x.c(), call.force[0].c(), call.potential.data(), call.count);
    EXPECT_TRUE(is_grape5_force(call, stars, [&](int) { return eps * eps; }));
  }

  std::vector<double> eps2(call.count);
  for (int i = 0; i < call.count; ++i) eps2[i] = 1e-3 * (i % 3);
  g5_set_xei(call.count, call.x.c(), eps2.data());
  g5_run();
  g5_get_force(call.count, call.force[0].c(), call.potential.data());
  EXPECT_TRUE(is_grape5_force(call, stars, [&](int i) { return eps2[i]; }));
  g5_close();
}

TEST(Grape5, TakesAnyNumberOfTargets) {
  const Stars stars = random_stars(3, 0, 2);
  Call call(random_stars(150'000, 0, 3));
  ASSERT_EQ(g5_open_special(-1, nullptr), 0);
  g5_set_eps2_to_all(1e-4);
  g5_set_xmj(0, 3, Triples(stars, 0).c(), masses(stars).data());
  g5_set_n(3);
  g5_calculate_force_on_x(call.x.c(), call.force[0].c(), call.potential.data(), call.count);
  EXPECT_TRUE(is_grape5_force(call, stars, [](int) { return 1e-4; }));
  g5_close();
}

TEST(Grape5, ThreadsHaveContextsOfTheirOwn) {
  g5_open();
  g5_set_eps2_to_all(1e-2);
  g5_set_eps2_to_allMC(2, 0.5);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int context = 0; context < 4; ++context) {
    threads.emplace_back([context] {
      for (int round = 0; round < 25; ++round) {
        const int nj = 300 - 7 * round + context;
        const Stars stars = random_stars(nj, 0, nj);
        Call call(random_stars(20 + round, 0, context));
        g5_set_xmjMC(context, 0, nj, Triples(stars, 0).c(), masses(stars).data());
        g5_set_nMC(context, nj);
        g5_calculate_force_on_xMC(context, call.x.c(), call.force[0].c(), call.potential.data(), call.count);
        EXPECT_TRUE(is_grape5_force(call, stars, [&](int) { return context == 2 ? 0.5 : 1e-2; }));
      }
    });
  }
  threads.clear();
  g5_close();
}

void store(int address, const Star& star) {
  const auto& m = star.motion;
  set_j_particle(address, &m[0].x, &m[1].x, &m[2].x, &m[3].x, &m[4].x, &m[5].x, star.mass, star.time, star.id,
                 0.25);
}

void expect_sixth_order_force(const Stars& targets, const Stars& sources, bool always_negative = false) {
  Call call(targets);
  Triples crackle(call.count);
  std::vector<double> eps2(call.count), nearest_r2(call.count);
  for (int i = 0; i < call.count; ++i) eps2[i] = 1e-3 * (i % 3);
  calc_force_on_predictors(call.count, static_cast<int>(sources.size()), call.ids.data(), call.x.c(),
                           call.v.c(), call.a.c(), nullptr, eps2.data(), call.force[0].c(), call.force[1].c(),
                           call.force[2].c(), crackle.c(), call.potential.data(), call.nearest.data(),
                           nearest_r2.data());
  for (int i = 0; i < call.count; ++i) {
    const Pull pull = pull_on(targets[i], sources, eps2[i]);
    ASSERT_TRUE(call.agrees(i, pull, 3, targets[i].id < 0 || always_negative ? 1 : -1, 1e-12));
    ASSERT_EQ(crackle[i], Vec3{});
    ASSERT_EQ(call.nearest[i], pull.nearest);
    ASSERT_NEAR(nearest_r2[i] / (pull.nearest_distance2 + eps2[i]), 1, 1e-12);
  }
}

TEST(SixthOrder, FollowsTheCallsOfMi6) {
  Stars stars = random_stars(1300, 5, 4), probes = random_stars(1500, 2, 5);
  for (Star& probe : probes) probe.id = -1;
  initialize();
  for (int j = 0; j < 1300; ++j) store(j, stars[j]);
  no_predict_all(0.5, 1300);
  expect_sixth_order_force(stars, stars);

  predict_all(0.25, 1300);
  Stars seen = at(stars, 0.25);
  expect_sixth_order_force(seen, seen);

  // A source that is stored after the prediction counts as it was stored.
  stars[700].motion[0].x += 0.01;
  store(700, seen[700] = stars[700]);
  initialize();
  expect_sixth_order_force(probes, seen);
  for (const int address : {699, 700}) {
    Star read;
    double eps2 = 0;
    pick_up_predictor_2(address, &read.id, &read.mass, &eps2, &read.motion[0].x, &read.motion[1].x,
                        &read.motion[2].x);
    EXPECT_EQ(std::tuple(read.id, read.mass, eps2), std::tuple(seen[address].id, seen[address].mass, 0.25));
    for (int k = 0; k < 3; ++k) EXPECT_LT(norm(read.motion[k] - seen[address].motion[k]), 1e-15);
  }

  predict_all(0.25, 1300);
  expect_sixth_order_force({probes[0]}, at(stars, 0.25));
  no_predict_all(0.25, 1300);
  setenv("TUCANA_SIXTH_ORDER_POTENTIAL", "negative", 1);
  expect_sixth_order_force({stars[0], probes[0]}, stars, true);
  unsetenv("TUCANA_SIXTH_ORDER_POTENTIAL");
  expect_sixth_order_force({stars[0]}, {stars[0]});
}

TEST(GrapeLibraries, EachExportsItsOwnCallsAndNothingElse) {
  const std::array<std::pair<const char*, std::string>, 5> offers{
      {{"sapporo", "65sd"}, {"sapporoG6", "6"}, {"g6", "6"}, {"sapporoG5", "5"}, {"sapporo6th", "s"}}};
  const std::array<std::pair<const char*, char>, 9> symbols{{{"g6_npipes", '6'},
                                                             {"g6_open_", '6'},
                                                             {"get_j_part_data", '6'},
                                                             {"g5_runMC_", '5'},
                                                             {"g5_runmc_", '5'},
                                                             {"initialize_special", 's'},
                                                             {"get_device_count", 'd'},
                                                             {"_ZN6tucana5grape9pipelinesEv", '-'},
                                                             {"H5open", '-'}}};
  for (const auto& [name, parts] : offers) {
    void* library = dlopen((std::string(TUCANA_BUILD_DIR "/lib") + name + ".so").c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    for (const auto& [symbol, part] : symbols) {
      EXPECT_EQ(dlsym(library, symbol) != nullptr, parts.find(part) != std::string::npos)
          << name << ' ' << symbol;
    }
  }
  EXPECT_GE(get_device_count(), 1);
}

TEST(GrapeLibraries, TakeTheDevicesOfAList) {
  const std::array list{3, 1};
  EXPECT_EQ(grape::DeviceRequest::from_list(2, list.data()).choose(4), std::vector({3, 1}));
  EXPECT_EQ(grape::DeviceRequest::from_list(0, nullptr).choose(3), std::vector({0, 1, 2}));
  EXPECT_EQ(grape::DeviceRequest::from_list(-2, nullptr).choose(3), std::vector({0, 1}));
  EXPECT_EQ(grape::DeviceRequest::from_list(-8, nullptr).choose(1), std::vector({0}));
}

// With few threads, the large calls below gain from being shared on any machine.
const ScopedVariable old_thread_count("POCL_MAX_PTHREAD_COUNT", "2"),
    thread_count("POCL_CPU_MAX_CU_COUNT", "2");

/// All that a card tells in a large call, a small one, and a large one after changes.
std::vector<double> results_on(std::span<Device* const> devices) {
  const Stars stars = random_stars(20'001, 2, 7);
  grape::Card card(4);
  card.attach(devices, Precision::double_single);
  std::vector<double> all;
  for (int written = 0; const auto& [writes, targets] : {std::pair{20'001, 4099}, {100, 3}, {100, 4099}}) {
    for (const int end = written + writes; written < end; ++written) {
      const Star& star = stars[written % stars.size()];
      const double mass = written < std::ssize(stars) ? star.mass : 2 * star.mass;
      card.sources().write(star.id - 1, star.id, mass, star.time,
                           {star.motion[0], star.motion[1], star.motion[2], {}, {}});
    }
    card.set_time(0.25);
    Call call(at({stars.begin(), stars.begin() + targets}, 0.25));
    card.start(static_cast<int>(stars.size()), {targets, call.ids.data(), {call.x.c(), call.v.c()}});
    card.collect(
        {targets, {call.force[0].c(), call.force[1].c()}, call.potential.data(), call.nearest.data()});
    for (int i = 0; i < targets; ++i) {
      const Vec3 a = call.force[0][i], j = call.force[1][i];
      all.insert(all.end(), {a.x, a.y, a.z, j.x, j.y, j.z, call.potential[i], 1.0 * call.nearest[i]});
    }
    for (const grape::NeighbourList& list : card.neighbours(std::vector(targets, 0.005))) {
      all.insert(all.end(), list.members.begin(), list.members.end());
    }
  }
  return all;
}

TEST(GrapeLibraries, ShareLargeCallsAndGiveTheBitsOfOneDevice) {
  Device first({.selector = "cpu"}), second({.selector = "cpu"}), third({.selector = "cpu", .timing = true});
  EXPECT_TRUE(results_on(std::array{&first, &second, &third}) == results_on(std::array{&first}));
  const std::vector<TimingRow> rows = third.timing().rows;
  const auto prepare = std::ranges::find(rows, "prepare", &TimingRow::name);
  ASSERT_NE(prepare, rows.end());
  EXPECT_EQ(prepare->calls, 2);
}

TEST(GrapeLibraries, TakeTurnsToLeadTheDevicesOfTheConfigFile) {
  const Scratch scratch;
  const std::filesystem::path file = scratch / "sapporo2.config";
  const auto choice = [&](const char* text, int turn) {
    if (text != nullptr) std::ofstream(file) << text;
    return grape::DeviceRequest::from_file(file, turn).choose(4);
  };
  EXPECT_EQ(choice(nullptr, 6), std::vector({2}));
  EXPECT_EQ(choice(nullptr, -1), std::vector({0}));
  EXPECT_EQ(choice("-2\n", 1), std::vector({1, 2}));
  EXPECT_EQ(choice("2\r\n3\r\n1", 0), std::vector({3, 1}));
  EXPECT_EQ(choice("2\n3\n1\n", 3), std::vector({1, 3}));
  EXPECT_THROW(choice("2\n3\n", 0), InputError);
  EXPECT_THROW(choice("1\n4\n", 0), InputError);
}

/// Each statement runs in a process of its own, which has not yet opened a device.
struct GrapeDeathTest : testing::Test {
  GrapeDeathTest() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  const testing::ExitedWithCode fails{1};
};

TEST_F(GrapeDeathTest, WithoutADriverOpeningFailsAndAForceCallEndsTheProcess) {
  const auto call_without_driver = [] {
    setenv("OCL_ICD_VENDORS", TUCANA_SOURCE_DIR "/data", 1);
    unsetenv("OCL_ICD_FILENAMES");
    if (g6_npipes() <= 0 || get_device_count() != 0 || g6_open(0) != -1) std::abort();
    Call call(random_stars(1, 1, 6));
    g6calc_firsthalf(0, 0, 1, call.ids.data(), call.x.c(), call.v.c(), nullptr, nullptr, nullptr, 0, nullptr);
  };
  EXPECT_EXIT(call_without_driver(), fails, "g6calc_firsthalf: no OpenCL driver");
}

TEST_F(GrapeDeathTest, ACutoffIsRefused) {
  EXPECT_EXIT((g5_set_eta(1), g5_set_cutoff_table(nullptr, 1, 0, nullptr, 1, 0)), fails,
              "no effect.*not supported");
}

TEST_F(GrapeDeathTest, SettingsAreObeyedOrRefused) {
  EXPECT_EXIT((setenv("TUCANA_GRAPE_PIPES", "48", 1), std::exit(g6_npipes())), testing::ExitedWithCode(48),
              "");
  EXPECT_EXIT((setenv("TUCANA_GRAPE_PIPES", "0", 1), g6_npipes()), fails, "TUCANA_GRAPE_PIPES");
  EXPECT_EXIT((setenv("TUCANA_GRAPE_PRECISION", "half", 1), g5_open()), fails, "TUCANA_GRAPE_PRECISION");
  EXPECT_EXIT((setenv("TUCANA_DEVICE", "abacus", 1), initialize()), fails,
              "no usable device matches 'abacus'");
}

}  // namespace
}  // namespace tucana::test
