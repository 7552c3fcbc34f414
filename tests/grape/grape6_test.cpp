#include "tucana/grape6.h"

#include <algorithm>

#include "reference.hpp"

namespace tucana::test {
namespace {

void store(int address, const Star& star) {
  const Vec3 a2 = star.motion[2] / 2, j6 = star.motion[3] / 6, k18 = star.motion[4] / 18;
  ASSERT_EQ(g6_set_j_particle(0, address, star.id, star.time, 0, star.mass, &k18.x, &j6.x, &a2.x,
                              &star.motion[1].x, &star.motion[0].x),
            0);
}

void store(const Stars& stars) {
  for (int j = 0; j < std::ssize(stars); ++j) store(j, stars[j]);
}

Stars some(const Stars& stars, int first, int count) {
  return {stars.begin() + first, stars.begin() + first + count};
}

struct Call6 : Call {
  explicit Call6(const Stars& stars, double softening2 = 0, double radius2 = 0)
      : Call(stars), eps2(softening2), h2(count, radius2) {}

  // The hints are the outputs, as in phiGRAPE.
  void start(int nj) {
    g6calc_firsthalf(0, nj, count, ids.data(), x.c(), v.c(), force[0].c(), force[1].c(), potential.data(),
                     eps2, h2.data());
  }
  int finish(int nj) {
    return g6calc_lasthalf2(0, nj, count, ids.data(), x.c(), v.c(), eps2, h2.data(), force[0].c(),
                            force[1].c(), potential.data(), nearest.data());
  }

  testing::AssertionResult feels(const Stars& sources, int nj = -1) {
    if (nj < 0) nj = static_cast<int>(sources.size());
    start(nj);
    if (finish(nj) != 0) return testing::AssertionFailure() << "the call failed";
    for (int i = 0; i < count; ++i) {
      const Pull pull = pull_on(targets[i], sources, eps2);
      if (auto result = agrees(i, pull, 2, 1, float_tolerance); !result) return result;
      if (nearest[i] != pull.nearest) {
        return testing::AssertionFailure()
               << "target " << i << " is nearest to " << pull.nearest << ", not " << nearest[i];
      }
    }
    return testing::AssertionSuccess();
  }

  double eps2;
  std::vector<double> h2;
};

struct Grape6 : testing::Test {
  void SetUp() override {
    ASSERT_EQ(g6_open(0), 0);
    g6_set_ti(0, time);
  }
  void TearDown() override { g6_close(0); }

  static constexpr double time = 0.25;
};

TEST_F(Grape6, AgreesWithTheHostAtEverySize) {
  for (const auto& [sources, targets] :
       {std::pair(2, 2), {17, 17}, {129, 3}, {1025, 1025}, {40000, 1}, {40000, 67}}) {
    const Stars stars = random_stars(sources, 4, sources), now = at(stars, time);
    store(stars);
    for (const double softening2 : {0.0, 1e-3}) {
      EXPECT_TRUE(Call6(some(now, sources - targets, targets), softening2).feels(now)) << sources;
    }
  }
}

TEST_F(Grape6, TakesFarMoreTargetsThanSources) {
  const Stars stars = random_stars(5, 4, 1);
  store(stars);
  EXPECT_TRUE(Call6(random_stars(g6_npipes(), 1, 2)).feels(at(stars, time)));
}

TEST_F(Grape6, SkipsByIndexAloneAndProbesFeelEverySource) {
  Stars stars = random_stars(3000, 4, 3);
  std::mt19937 random(4);
  for (Star& star : stars)
    star.id = static_cast<int>(random() % 2000) * 1'000'003;  // sparse, and often shared
  store(stars);
  Stars targets = some(at(stars, time), 1500, 90);
  for (int i = 0; i < 30; ++i) targets[i].motion[0].x += 1e-3;
  for (int i = 30; i < 60; ++i) targets[i].id = -1;
  EXPECT_TRUE(Call6(targets, 1e-4).feels(at(stars, time)));
}

TEST_F(Grape6, FindsTheNearestSourceUnderAnySoftening) {
  const Stars stars = random_stars(700, 4, 5), now = at(stars, time);
  store(stars);
  EXPECT_TRUE(Call6(now, 1e8).feels(now));
}

TEST_F(Grape6, ResolvesATightPairFarFromTheOrigin) {
  Stars stars = at(random_stars(50, 1, 6), time);
  stars[1].motion[0] = stars[0].motion[0] + Vec3{1e-7, -2e-7, 1e-7};
  store(stars);
  EXPECT_TRUE(Call6(stars).feels(stars));
}

TEST_F(Grape6, WorksInAnyUnits) {
  for (const auto& [length, speed] : {std::pair(3e18, 1e5), {1e-15, 1e-9}, {1e25, 1e-3}, {1.0, 1.0}}) {
    Stars stars = at(random_stars(60, 1, 7), time);
    for (Star& star : stars) {
      star.mass *= length * speed * speed;
      star.motion = {length * star.motion[0], speed * star.motion[1]};
    }
    store(stars);
    EXPECT_TRUE(Call6(stars).feels(stars)) << length;
  }
}

TEST_F(Grape6, RecoversOnceAnAbsurdSourceIsGone) {
  const Stars stars = at(random_stars(60, 1, 8), time);
  const Star absurd{.id = 61, .mass = 1e40, .motion = {Vec3{1e30, 0, 0}}};
  store(stars);
  store(60, absurd);
  EXPECT_TRUE(Call6(stars).feels(stars));
  store(7, absurd);
  Call6(stars).start(60);
  store(7, stars[7]);
  EXPECT_TRUE(Call6(stars).feels(stars));
}

TEST_F(Grape6, IgnoresAMasslessStarThatIsParkedFarAway) {
  const Stars stars = at(random_stars(60, 1, 8), time);
  store(stars);
  store(60, {.id = 61, .motion = {Vec3{1e30, 1e30, 1e30}}});
  EXPECT_TRUE(Call6(stars).feels(stars, 61));
}

TEST_F(Grape6, FollowsAnyMixOfWritesTimesAndCounts) {
  Stars stars = random_stars(5000, 4, 9);
  store(stars);
  std::mt19937 random(10);
  double now = time;
  int nj = 5000;
  for (int call = 0; call < 60; ++call) {
    if (random() % 3 == 0) g6_set_ti(0, now = static_cast<double>(random() % 64) / 256);
    if (random() % 4 == 0) nj = 1 + static_cast<int>(random() % 5000);
    const Stars probes = random_stars(1 + static_cast<int>(random() % 9), 1, random());
    if (random() % 4 == 0) Call6(random_stars(300, 1, call)).start(nj);  // and never collected
    for (Star star : random_stars(static_cast<int>(random() % 3 * 40), 4, random())) {
      const int address = static_cast<int>(random() % 5000);
      star.id = stars[address].id;
      store(address, stars[address] = star);
    }
    ASSERT_TRUE(Call6(probes).feels(at(some(stars, 0, nj), now))) << "call " << call;
  }
}

TEST_F(Grape6, GivesZerosAndNoNeighbourWithoutOtherSources) {
  const Stars star = random_stars(1, 4, 11);
  store(star);
  EXPECT_TRUE(Call6(random_stars(3, 1, 12)).feels({}));
  EXPECT_TRUE(Call6(at(star, time)).feels(at(star, time)));
  EXPECT_TRUE(Call6({}).feels(star));
}

TEST_F(Grape6, ClosingForgetsTheSourcesAndResettingKeepsThem) {
  for (int round = 0; round < 200; ++round) {
    const Stars stars = random_stars(40 - round % 7, 4, round), now = at(stars, time);
    for (int j = 0; j < std::ssize(stars); ++j) store(round % 2 == 0 ? j : 999 - 3 * j, stars[j]);
    ASSERT_EQ(g6_reset(5) | g6_reset_fofpga(5) | g6_flush_jp_buffer(5) | g6_open(5), 0);
    ASSERT_TRUE(Call6(now).feels(now, 1000)) << "round " << round;
    ASSERT_EQ(g6_close(0) | g6_open_special(0, nullptr), 0);
  }
}

TEST_F(Grape6, ListsNeighboursByUnsoftenedDistance) {
  Stars stars = random_stars(6000, 4, 13);
  for (Star& star : stars) star.id = 7 * (6000 - star.id);
  const Stars now = at(stars, time);
  store(stars);
  Call6 call(some(now, 2990, 20), 0.01);
  for (int i = 0; i < call.count; ++i) call.h2[i] = 0.004 * i * i;
  call.h2.back() = 1e300;
  ASSERT_TRUE(call.feels(now));
  ASSERT_EQ(g6_read_neighbour_list(0), 0);
  for (int i = 0; i < call.count; ++i) {
    std::vector<int> wanted;
    for (const Star& star : now) {
      const Vec3 r = star.motion[0] - call.x[i];
      if (star.id != call.ids[i] && dot(r, r) < call.h2[i]) wanted.push_back(star.id);
    }
    std::ranges::sort(wanted);
    constexpr int room = 4096;
    std::vector<int> list(room + 1, -7);
    int count = -1;
    EXPECT_EQ(g6_get_neighbour_list(0, i, room, &count, list.data()), wanted.size() >= room ? 1 : 0);
    EXPECT_EQ(count, std::ssize(wanted));
    wanted.resize(room, -7);
    wanted.push_back(-7);
    EXPECT_EQ(list, wanted) << "target " << i;
  }
}

TEST_F(Grape6, ReadsASourceBack) {
  const Star star = random_stars(1, 4, 14)[0];
  store(33, star);
  Triples read(6);
  double mass = 0, eps2 = 7;
  int id = 0;
  const auto out = read.c();
  get_j_part_data(33, 34, out[0], out[1], out[2], out[3], out[4], out[5], &mass, &eps2, &id);
  for (int k = 0; k < 6; ++k)
    EXPECT_LT(norm(read[k] - (k < 4 ? star.motion[k] : star.at(time).motion[k - 4])), 1e-15);
  EXPECT_EQ(std::tuple(mass, eps2, id), std::tuple(star.mass, 0.0, star.id));
}

TEST_F(Grape6, RefusesBadArgumentsAndNeverAnswersWithZeros) {
  const double zero[3] = {};
  const int device = 99;
  int count = 0;
  Call6 call(random_stars(2, 1, 15));
  testing::internal::CaptureStderr();
  EXPECT_EQ(g6_set_j_particle(0, -1, 0, 0, 0, 1, zero, zero, zero, zero, zero), -1);
  EXPECT_EQ(g6_set_j_particle(0, g6_get_nj_max(), 0, 0, 0, 1, zero, zero, zero, zero, zero), -1);
  EXPECT_EQ(g6_get_neighbour_list(0, 0, 1, &count, &count), -1);
  EXPECT_EQ(call.finish(-5), -1);
  if (std::getenv("TUCANA_DEVICE") == nullptr) {
    EXPECT_EQ(g6_open_special(1, &device), -1);
  }
  const std::string said = testing::internal::GetCapturedStderr();
  for (const char* cause : {"address -1", "address 16777216", "no list 0", "sources is -5"}) {
    EXPECT_NE(said.find(cause), std::string::npos) << said;
  }
  EXPECT_TRUE(std::isnan(call.force[0][1].z) && std::isnan(call.force[1][1].z) &&
              std::isnan(call.potential[1]));
}

TEST_F(Grape6, ASourceThatIsNotANumberSpoilsTheForceVisibly) {
  Stars stars = random_stars(10, 4, 16);
  stars[3].motion[0].y = NAN;
  store(stars);
  Call6 call(some(stars, 0, 1));
  call.start(10);
  call.finish(10);
  EXPECT_TRUE(std::isnan(call.force[0][0].x));
}

}  // namespace
}  // namespace tucana::test
