// Stops, encounters, backward runs and the physics that a snapshot carries, through the program.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/read.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

using nlohmann::json;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;

class Events : public testing::Test {
 protected:
  Outcome outcome_of(const std::string& line) const {
    return run_tucana(words(line), {.folder = scratch.path()});
  }
  json tucana(const std::string& line) const {
    const Outcome outcome = outcome_of(line + " --json");
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome;
    return json::parse(outcome.out);
  }
  void expect_refused(const std::string& line, const std::string& cause) const {
    const Outcome outcome = outcome_of(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  StarTable last_stars(const std::string& folder) const {
    return read_particles(snapshots(scratch / folder).back()).stars;
  }
  std::vector<double> events(const std::string& folder, const std::string& column) const {
    return csv_column(scratch / folder / "events.csv", column);
  }

  Scratch scratch;
};

/// Two stars that pass each other at t = 10, at a distance of 1 and a speed of 2, and are too light to be
/// deflected.
constexpr const char* flyby = "2e-9 -10 0 0 1 0 0\n1e-9 10 1 0 -1 0 0\n";

TEST_F(Events, RunStopsAtAnEncounterAndGoesOnWithoutASecondRow) {
  scratch.write("flyby.txt", flyby);
  const json report =
      tucana("run flyby.txt --units nbody --encounters 1.5 --stop-at encounter --until 30 --every 4 -o a");
  EXPECT_EQ(report["stopped_at"], "encounter");
  EXPECT_NEAR(last_stars("a").time, 10, 1e-6);
  EXPECT_EQ(snapshots(scratch / "a").size(), 4);
  EXPECT_TRUE(tucana("resume a")["stopped_at"].is_null());
  EXPECT_EQ(last_stars("a").time, 30);
  EXPECT_THAT(events("a", "time"), ElementsAre(DoubleNear(10, 1e-6)));
  EXPECT_THAT(events("a", "distance"), ElementsAre(DoubleNear(1, 1e-6)));
  EXPECT_THAT(events("a", "speed"), ElementsAre(DoubleNear(2, 1e-6)));
  EXPECT_THAT(events("a", "mass2"), ElementsAre(1e-9));
  expect_refused("run flyby.txt --until 1 --stop-at encounter", "needs --encounters");
  expect_refused("run flyby.txt --until 1 --stop-at marger", "not one of merger|escape|encounter");
}

TEST_F(Events, EscapeHasTheTimeOfItsCrossing) {
  // On this parabola r = (1 + 3 t / sqrt 2)^(2/3), which is 4 at t = 7 sqrt(2) / 3.
  scratch.write("away.txt", "1 0 0 0 0 0 0\n1e-9 1 0 0 1.4142136 0 0\n");
  const double crossing = 7 * std::sqrt(2.0) / 3;
  tucana("run away.txt --escape-radius 4 --until 20 -o a");
  EXPECT_THAT(events("a", "time"), ElementsAre(DoubleNear(crossing, 1e-4)));
  EXPECT_THAT(events("a", "x"), ElementsAre(DoubleNear(4, 1e-4)));

  const json report = tucana("run away.txt --escape-radius 4 --stop-at escape --until 20 --every 0.05 -o b");
  EXPECT_EQ(report["stopped_at"], "escape");
  EXPECT_NEAR(report["time"], crossing, 2e-3);
  EXPECT_EQ(last_stars("b").time, report["time"]);
  EXPECT_EQ(last_stars("b").size(), 1);
  EXPECT_THAT(events("b", "time"), ElementsAre(DoubleNear(crossing, 1e-4)));
}

TEST_F(Events, RunStopsOnceItsClusterHasDissolved) {
  const json report = tucana(
      "run --model plummer -n 64 --mass 40Msun --half-mass-radius 1.5pc --field mw2014 --position 5kpc,0,0 "
      "--velocity 0,220,0 --stop-at dissolved:0.5 --until 2Gyr -o a");
  EXPECT_EQ(report["stopped_at"], "dissolved");
  std::vector<double> mass = csv_column(scratch / "a/log.csv", "bound_mass");
  EXPECT_LT(mass.back(), 0.5 * mass.front());
  mass.pop_back();
  EXPECT_GE(std::ranges::min(mass), 0.5 * mass.front());
  EXPECT_NEAR(csv_column(scratch / "a/log.csv", "time_myr").back(), 0.977792 * report["time"].get<double>(),
              1e-3);
}

TEST_F(Events, BackwardRunRetracesAnOrbitAndResumes) {
  scratch.write("star.txt", "# units: Msun,pc,km/s\n1 8000 0 500 30 180 60\n");
  tucana("run star.txt --field mw2014 --until 300 -o out");
  tucana("run out/snap_0001.hdf5 --until 0 --every 100 -o back");
  EXPECT_LT(norm(last_stars("back").position[0] - Vec3{8000, 0, 500}), 1e-2);
  EXPECT_LT(norm(last_stars("back").velocity[0] - Vec3{30, 180, 60}), 1e-3);

  tucana("run out/snap_0001.hdf5 --until 100 --every 100 -o legs");
  tucana("resume legs --until 0");
  expect_same_output(scratch / "legs", scratch / "back");
  expect_refused("resume legs --until 50", "already reached");
  for (const std::string physics : {"--radius 1", "--escape-radius 9", "--pn 2.5"})
    expect_refused("run star.txt --until -1 " + physics, "cannot be run backwards");
}

TEST_F(Events, NewRunGoesOnWithTheSnapshotsPhysicsUnlessToldOtherwise) {
  scratch.write("holes.txt", "# units: Msun,au,au/yr\n10 0.0075 0 0 0 81.11 0\n10 -0.0075 0 0 0 -81.11 0\n");
  tucana("run holes.txt --pn 1,2,2.5 --until 1000 -o a");
  EXPECT_EQ(tucana("run a/snap_0001.hdf5 --until 1Myr -o b")["merged"], 1);
  EXPECT_EQ(tucana("run a/snap_0001.hdf5 --until 1Myr --pn none -o c")["merged"], 0);
  EXPECT_EQ(tucana("run --config c/run.toml -o d")["merged"], 0);

  tucana("run holes.txt --softening 0.001 --until 0 -o soft");
  tucana("run soft/snap_0000.hdf5 --units Msun,km,km/s --until 0 -o km");
  EXPECT_THAT(contents(scratch / "km/run.toml"), HasSubstr("softening = 149597.87"));
}

TEST_F(Events, ConfigurationDoesNotMoveASnapshotOfItsRunAgain) {
  scratch.write("star.txt", "# units: Msun,pc,km/s\n1 0 0 0 0 0 0\n");
  tucana("run star.txt --field mw2014 --position 8kpc,0,0 --velocity 0,220,0 --until 2 --every 1 -o a");
  tucana("run a/snap_0001.hdf5 --config a/run.toml -o b");
  EXPECT_LT(norm(last_stars("b").position[0] - last_stars("a").position[0]), 1e-6);
}

}  // namespace
}  // namespace tucana::test
