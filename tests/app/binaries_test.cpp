// Close encounters through `tucana run`: its snapshots, its energy errors and its events.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "io/read.hpp"
#include "io/write.hpp"
#include "support/clusters.hpp"
#include "support/multiples.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

using testing::ContainsRegex;

class Binaries : public testing::Test {
 protected:
  void tucana(const std::string& line) const {
    const Outcome outcome = run_tucana(words(line), {.folder = scratch.path()});
    ASSERT_EQ(outcome.status, 0) << line << '\n' << outcome;
  }

  void run(const StarTable& stars, const std::string& folder, const std::string& options) const {
    write_particles(scratch / "stars.hdf5", stars);
    tucana("run stars.hdf5 -o " + folder + " " + options);
  }

  StarTable last_stars(const std::string& folder) const {
    return read_particles(snapshots(scratch / folder).back()).stars;
  }
  double final(const std::string& folder, const std::string& column) const {
    return csv_column(scratch / folder / "log.csv", column).back();
  }

  /// A cluster in which star 1 loses its partner, the last star, early on, and other pairs collide later.
  static StarTable with_collisions() {
    StarTable stars = make_cluster({.n = 64});
    split_into_collision(stars, 1, 1e-3, {0, 1, 0}, 0.5);
    split_into_collision(stars, 2, 2e-3, {0, -1, 0}, 0.5);
    split_into_collision(stars, 0, 1e-4, {0, 1, 0}, 0.5);
    return stars;
  }

  Scratch scratch;
};

TEST_F(Binaries, HardPairInAClusterCostsLittleAndKeepsItsOrbit) {
  StarTable stars = make_cluster({.n = 256});
  run(stars, "single", "--until 2");
  const Kepler orbit{stars.mass[0], 1e-5};
  const std::size_t second = split_star(stars, 0, orbit.at());
  run(stars, "pair", "--until 2 --every 0.3");

  EXPECT_LT(final("pair", "blocks"), 2 * final("single", "blocks"));
  EXPECT_LT(std::abs(final("pair", "cluster_energy_error")), 1e-5);
  for (const auto& file : snapshots(scratch / "pair")) {
    const StarTable now = read_particles(file).stars;
    ASSERT_EQ(now.mass, stars.mass);
    EXPECT_NEAR(elements(now, 0, second).a / orbit.a, 1, 1e-6);
    EXPECT_LT(norm(relative(now, 0, second).r - orbit.at(now.time).r), 1e-3 * orbit.a) << now.time;
  }
  EXPECT_EQ(contents(scratch / "pair/events.csv"), contents(scratch / "single/events.csv"));
}

TEST_F(Binaries, HardPairDoesNotHideTheErrorOfTheCluster) {
  StarTable stars = make_cluster({.n = 64});
  const Kepler orbit{stars.mass[0], 1e-7};
  split_star(stars, 0, orbit.at());
  run(stars, "coarse", "--until 1 --eta 1.5");
  const double pair_over_cluster = orbit.mass * orbit.mass / (8 * orbit.a) / 0.25;
  EXPECT_NEAR(final("coarse", "cluster_energy_error") / final("coarse", "energy_error"),
              1 + pair_over_cluster, 0.1 * pair_over_cluster);
}

TEST_F(Binaries, NarrowOrbitComesBackAHundredTimes) {
  scratch.write("pair.txt", "0.5 0.9999995 0 0 0 3.5355348e-4 0\n0.5 -0.9999995 0 0 0 -3.5355348e-4 0\n");
  tucana("run pair.txt --until 628.3185 -o narrow");
  EXPECT_NEAR(final("narrow", "energy"), -0.125, 1e-12);
  EXPECT_NEAR(last_stars("narrow").position[0].x, 0.9999995, 1e-8);
}

TEST_F(Binaries, HeadOnFallRebounds) {
  const Kepler orbit{1, 0.5, 1};
  run(two_stars(orbit.at()), "fall", fmt::format("--until 2 --every {}", orbit.period() / 2));
  EXPECT_NEAR(final("fall", "energy"), -0.25, 1e-12);
  EXPECT_LT(norm(relative(last_stars("fall"), 0, 1).r - orbit.at(2).r), 1e-12);
  EXPECT_EQ(csv_column(scratch / "fall/redos.csv", "time").size(), 0);
}

TEST_F(Binaries, PythagoreanProblemNeedsNoOptions) {
  tucana("run " TUCANA_SOURCE_DIR "/data/pythagorean.txt --until 70 -o burrau");
  EXPECT_LT(std::abs(final("burrau", "energy_error")), 1e-8);
  const StarTable end = last_stars("burrau");
  EXPECT_GT(norm(end.position[0]), 15);
  EXPECT_NEAR(elements(end, 1, 2).a, 0.5525, 1e-3);
}

TEST_F(Binaries, EventsNameStarsByIdInTheUnitsOfTheInput) {
  StarTable stars = with_collisions();
  run(stars, "plain", "--until 0.005");
  stars.time = 100;
  for (std::uint64_t& id : stars.id) id += 7000;
  for (Vec3& x : stars.position) x *= 16;
  for (Vec3& v : stars.velocity) v *= 0.25;
  run(stars, "scaled", "--until 100.32");

  EXPECT_THAT(contents(scratch / "scaled/events.csv"),
              ContainsRegex(",exchange,70(01,7069,.*,7070|69,7070,.*,7001),,"));
  const auto first = [this](const std::string& folder, const std::string& column) {
    return csv_column(scratch / folder / "events.csv", column).at(0);
  };
  EXPECT_DOUBLE_EQ(first("scaled", "time"), 100 + 64 * first("plain", "time"));
  EXPECT_DOUBLE_EQ(first("scaled", "a"), 16 * first("plain", "a"));
}

TEST_F(Binaries, NoEventIsMissingOrDoubledAfterAResumeOrARedo) {
  const std::string strict = " --eta 1.2 --max-error 1e-6";
  run(with_collisions(), "whole", "--until 2 --every 0.125" + strict);
  ASSERT_GT(csv_column(scratch / "whole/redos.csv", "time").size(), 0);
  const std::vector<double> times = csv_column(scratch / "whole/events.csv", "time");
  ASSERT_GE(times.size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(times));

  run(with_collisions(), "legs", "--until 1e-4" + strict);
  for (const double end : {times[0], times[1] * 0.99, times[2] * 1.01, 2.0})
    tucana(fmt::format("resume legs --until {}", end));
  EXPECT_EQ(contents(scratch / "legs/events.csv"), contents(scratch / "whole/events.csv"));
  EXPECT_EQ(last_stars("legs").position, last_stars("whole").position);
}

}  // namespace
}  // namespace tucana::test
