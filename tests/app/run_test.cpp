// `tucana run` and `tucana resume`. Nearly all runs use the default scheme, since each other one costs a
// kernel build.

#include <gmock/gmock.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <random>
#include <thread>

#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "io/read.hpp"
#include "io/write.hpp"
#include "models/model.hpp"
#include "output/checkpoint.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

StarTable plummer(std::size_t n) {
  return make_model({.n = n},
                    [](const StarTable& stars, std::size_t) { return potentials_on_host(stars, 0); });
}

double total_energy(const StarTable& stars) {
  return moments(stars).kinetic + potential_energy(stars, potentials_on_host(stars, 0));
}

class RunCommand : public testing::Test {
 protected:
  Outcome tucana(const std::string& line) const { return run_tucana(words(line), launch); }

  nlohmann::json succeed(const std::string& line) const {
    const Outcome outcome = tucana(line + " --json");
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome;
    return nlohmann::json::parse(outcome.out);
  }

  void expect_failure(const std::string& line, int status,
                      const testing::Matcher<std::string>& message) const {
    const Outcome outcome = tucana(line);
    EXPECT_EQ(outcome.status, status) << line << '\n' << outcome;
    EXPECT_THAT(outcome.err, message);
    EXPECT_EQ(outcome.out, "");
  }

  fs::path last_snapshot(const std::string& folder) const { return snapshots(scratch / folder).back(); }
  StarTable last_stars(const std::string& folder) const {
    return read_particles(last_snapshot(folder)).stars;
  }

  void wait_for(const std::string& file, Program& program) const {
    while (!fs::exists(scratch / file) && program.running()) std::this_thread::sleep_for(1ms);
  }

  const std::string cluster = "run --model plummer -n 64";
  Scratch scratch;
  Launch launch{.folder = scratch.path()};
};

TEST_F(RunCommand, ReportsAnErrorThatTheSnapshotsBearOut) {
  const auto report = succeed(cluster + " --until 1 --timing");
  EXPECT_EQ(report["n"], 64);
  EXPECT_EQ(report["time"], 1);
  EXPECT_EQ(report["ranks"], 1);
  EXPECT_GT(report["steps"], report["blocks"]);
  EXPECT_GT(report["seconds"], 0);
  EXPECT_NE(report["precision"], "auto");
  EXPECT_GT(report["timing"][0]["calls"], 0);
  EXPECT_THAT(contents(scratch / "tucana-run/run.toml"), HasSubstr(report["device"].get<std::string>()));

  ASSERT_EQ(snapshots(scratch / "tucana-run").size(), 2);
  const double start = total_energy(read_particles(scratch / "tucana-run/snap_0000.hdf5").stars);
  const double error = (total_energy(last_stars("tucana-run")) - start) / std::abs(start);
  EXPECT_LT(std::abs(error), 1e-5);
  EXPECT_NEAR(report["energy_error"], error, 1e-13);
  // The steps do not conserve momentum exactly, and the cluster's own energy leaves out the drift.
  const Moments end = moments(last_stars("tucana-run"));
  const double drift = (end.kinetic - end.internal_kinetic) / std::abs(start);
  EXPECT_NEAR(report["cluster_energy_error"], error - drift, 1e-13);
  EXPECT_EQ(csv_column(scratch / "tucana-run/log.csv", "energy_error").back(), report["energy_error"]);
}

TEST_F(RunCommand, AnnouncesItsSettingsAndSumsUp) {
  const Outcome outcome = tucana(cluster + " --until 0.1");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("64 stars"), HasSubstr("G = 1"), HasSubstr("eta")));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\r")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("Finished at t = 0.1"), HasSubstr("2 snapshots in tucana-run")));
}

TEST_F(RunCommand, SnapshotsAreAtTheTimesAskedFor) {
  succeed("run --model plummer -n 32 --softening 0.01 --until 100 --every 5 -o long");
  succeed("run --model plummer -n 32 --until 1 --every 0.1 -o short");
  ASSERT_EQ(snapshots(scratch / "long").size(), 21);
  ASSERT_EQ(snapshots(scratch / "short").size(), 11);
  for (int k = 0; k <= 10; ++k) {
    EXPECT_EQ(read_particles(snapshots(scratch / "long")[k]).stars.time, 5 * k);
    const StarTable stars = read_particles(snapshots(scratch / "short")[k]).stars;
    EXPECT_EQ(stars.time, k / 10.0);
    EXPECT_NEAR(total_energy(stars), -0.25, 1e-5);  // so all stars are at one time
  }
}

TEST_F(RunCommand, LookingDoesNotDisturb) {
  for (const std::string every : {"1", "0.125", "0.1"}) {
    succeed(fmt::format("{0} --until 20 --every {1} -o {1}", cluster, every));
    EXPECT_TRUE(contents(last_snapshot(every)) == contents(last_snapshot("1"))) << every;
  }
}

TEST_F(RunCommand, SameClusterGivesSamePhysicsInAnyUnitsAndFrame) {
  struct Variant {
    std::string units;
    double mass, length;
    Vec3 place, speed;  // in N-body units
  };
  const StarTable model = plummer(256);
  write_particles(scratch / "model.txt", model);
  const auto expected = succeed("run model.txt --until 0.25 -o model");
  const StarTable end = last_stars("model");

  for (const Variant& variant :
       {Variant{"nbody", 4, 1.0 / 1024}, Variant{"Msun,pc,km/s", 1e4, 3}, Variant{"kg,m,m/s", 2e34, 1e17},
        Variant{"nbody", 1, 1, {1e5, -2e4, 0}, {0, 300, 40}}}) {
    SCOPED_TRACE(variant.units);
    StarTable stars = model;
    stars.units = Units::parse(variant.units);
    const double speed = std::sqrt(stars.units.gravitational_constant() * variant.mass / variant.length);
    for (std::size_t i = 0; i < stars.size(); ++i) {
      stars.mass[i] *= variant.mass;
      stars.position[i] = (stars.position[i] + variant.place) * variant.length;
      stars.velocity[i] = (stars.velocity[i] + variant.speed) * speed;
    }
    write_particles(scratch / "variant.txt", stars);
    const auto report =
        succeed(fmt::format("run variant.txt --overwrite --until {}", 0.25 * variant.length / speed));
    EXPECT_LT(std::abs(report["cluster_energy_error"].get<double>()), 1e-5);
    EXPECT_NEAR(report["steps"].get<double>() / expected["steps"].get<double>(), 1, 0.3);
    const StarTable first = read_particles(scratch / "tucana-run/snap_0000.hdf5").stars;
    EXPECT_TRUE(first.position == stars.position && first.velocity == stars.velocity &&
                first.units == stars.units);
    const StarTable moved = last_stars("tucana-run");
    for (std::size_t i = 0; i < stars.size(); ++i) {
      const Vec3 scaled_back = moved.position[i] / variant.length - variant.place - 0.25 * variant.speed;
      ASSERT_LT(norm(scaled_back - end.position[i]), 1e-4) << "star " << i;
    }
  }
}

TEST_F(RunCommand, StatesPhysicalUnitsAndEnergies) {
  scratch.write("three.txt", "1 0 0 0 1 0 0\n10 1 0 0 0 0 0\n100 0 2 0 0 0 0\n");
  const Outcome outcome = tucana("run three.txt --units Msun,pc,km/s --until 0.1Myr");
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("(0.1 Myr)"), HasSubstr("Msun,pc,km/s"), HasSubstr("G = 0.0043009")));
  EXPECT_EQ(csv_column(scratch / "tucana-run/log.csv", "kinetic").front(), 0.5);
  EXPECT_NEAR(csv_column(scratch / "tucana-run/log.csv", "potential").front(), -2.1815, 1e-4);
}

TEST_F(RunCommand, OneStarMovesInAStraightLine) {
  scratch.write("one.txt", "1 0 0 0 1 0 0\n");
  const auto report = succeed("run one.txt --until 2");
  EXPECT_LT(norm(last_stars("tucana-run").position[0] - Vec3{2, 0, 0}), 1e-14);
  EXPECT_EQ(report["energy"], 0.5);
  EXPECT_EQ(report["cluster_energy_error"], 0);
  EXPECT_THAT(contents(scratch / "tucana-run/log.csv"), testing::Not(HasSubstr("nan")));
}

TEST_F(RunCommand, BadInputLeavesNoFolder) {
  scratch.write("none.txt", "# no stars\n");
  scratch.write("short.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 0\n1 2 0 0 0 0 0\n");
  scratch.write("same.txt", "1 0 0 0 0 0 0\n1 0 0 0 1 0 0\n");
  expect_failure("run none.txt --until 2", 2, HasSubstr("none.txt"));
  expect_failure("run short.txt --until 2", 2, AllOf(HasSubstr("short.txt"), HasSubstr("2")));
  expect_failure("run same.txt --until 2", 2, HasSubstr("softening"));
  expect_failure("run same.txt --until 2 --w0 5", 2, HasSubstr("--w0 needs --model"));
  expect_failure(cluster + " --until 1 --dt 0.1", 2, HasSubstr("--dt needs --integrator leapfrog"));
  expect_failure(cluster + " --until nan", 2, HasSubstr("--until"));
  expect_failure(cluster, 2, HasSubstr("--until is missing"));
  expect_failure("resume tucana-run", 2, HasSubstr("not a run folder"));
  EXPECT_FALSE(fs::exists(scratch / "tucana-run"));
}

TEST_F(RunCommand, UnmarkedPhysicalUnitsAreRefused) {
  const StarTable stars = plummer(64);
  std::string table;
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i];
    const Vec3 v = stars.velocity[i] * std::sqrt(64 * Units::astronomical().gravitational_constant());
    table += fmt::format("1 {} {} {} {} {} {}\n", x.x, x.y, x.z, v.x, v.y, v.z);
  }
  scratch.write("stars.txt", table);
  expect_failure("run stars.txt --until 1", 2, AllOf(HasSubstr("Msun,pc,km/s"), HasSubstr("nbody")));
}

TEST_F(RunCommand, EarlierRunIsReplacedOnlyWhenAskedAndPossible) {
  succeed(cluster + " --until 0.2 --every 0.1");
  expect_failure(cluster + " --until 0.1", 2, HasSubstr("--overwrite"));
  EXPECT_NE(tucana(cluster + " --until 0.1 --overwrite --device no-such-device").status, 0);
  EXPECT_EQ(snapshots(scratch / "tucana-run").size(), 3);
  succeed(cluster + " --until 0.1 --overwrite");
  EXPECT_EQ(snapshots(scratch / "tucana-run").size(), 2);
}

TEST_F(RunCommand, SettingsFileRepeatsTheRun) {
  succeed(cluster +
          " --seed 7 --imf kroupa --half-mass-radius 1pc --softening 10au --until 1Myr --every 0.3Myr -o a");
  succeed("run --config a/run.toml -o b");
  expect_same_output(scratch / "b", scratch / "a");
}

TEST_F(RunCommand, StartsAtTheTimeOfASnapshot) {
  succeed(cluster + " --until 0.5 -o a");
  EXPECT_THAT(tucana("run a/snap_0001.hdf5 --until 0.25").err, HasSubstr("from t = 0.5 backwards to 0.25"));
  succeed("run a/snap_0001.hdf5 --until 0.7 --every 0.1 -o b");
  EXPECT_EQ(read_particles(scratch / "b/snap_0001.hdf5").stars.time, 0.6);
}

TEST_F(RunCommand, SofteningOfASnapshotIsNeverDroppedInSilence) {
  succeed(cluster + " --until 0.01 --softening 0.125 -o soft");
  const std::string snapshot = last_snapshot("soft");
  for (const std::string& line : {"info " + snapshot, "convert " + snapshot + " a.txt"}) {
    EXPECT_THAT(tucana(line).err, AllOf(HasSubstr("from a run with"), HasSubstr("softening 0.125"))) << line;
  }
  EXPECT_THAT(tucana("run " + snapshot + " --until 0.02").err, HasSubstr("precision, softening 0.125"));
  EXPECT_THAT(tucana("run " + snapshot + " --until 0.02 --softening 0 -o hard").err,
              testing::Not(HasSubstr("note")));
}

TEST_F(RunCommand, FarTooCoarseRunGivesUpAndSaysWhatToChange) {
  scratch.write("pythagorean.txt", "3 1 3 0 0 0 0\n4 -2 -1 0 0 0 0\n5 1 -1 0 0 0 0\n");
  expect_failure(
      "run pythagorean.txt --until 70 --integrator leapfrog --dt 0.05", 1,
      AllOf(HasSubstr("between t = "), HasSubstr("closest pair: star"), HasSubstr("--dt below 0.003125")));
  EXPECT_NEAR(total_energy(read_particles(scratch / "tucana-run/last_good.hdf5").stars), -12.816667, 0.05);
}

TEST_F(RunCommand, NoDriverIsExplained) {
  fs::create_directory(scratch / "vendors");
  launch.environment["OCL_ICD_VENDORS"] = scratch / "vendors";
  launch.environment["OCL_ICD_FILENAMES"] = "";
  const Outcome outcome = tucana(cluster + " --until 1");
  EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("OpenCL driver"), HasSubstr("PoCL")));
  EXPECT_FALSE(fs::exists(scratch / "tucana-run"));
}

TEST_F(RunCommand, UnwritableCacheWorksOrIsExplained) {
  const std::string below_a_file = scratch.write("file", "") / "home";
  launch.environment = {{"HOME", below_a_file}, {"XDG_CACHE_HOME", below_a_file}};
  const Outcome outcome = tucana(cluster + " --until 0.1 --device cpu");
  if (outcome.status == 0) return;
  EXPECT_THAT(outcome.status, testing::AnyOf(1, 2));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("cache directory"), HasSubstr(below_a_file), HasSubstr("POCL_CACHE_DIR")));
}

TEST_F(RunCommand, ExtendedRunEqualsAnUnbrokenOneWithoutItsInput) {
  StarTable stars = plummer(127);
  const Vec3 offset{5e-4, 0, 0};
  const Vec3 orbit{0, std::sqrt(stars.mass[0] / 1e-3) / 2, 0};
  stars.add(stars.mass[0] /= 2, stars.position[0] + offset, stars.velocity[0] + orbit);
  stars.position[0] -= offset;
  stars.velocity[0] -= orbit;
  write_particles(scratch / "pair.txt", stars);
  const auto whole = succeed("run pair.txt --until 4 --every 0.5 -o whole");
  succeed("run pair.txt --until 2 --every 0.5 -o parts");
  fs::remove(scratch / "pair.txt");
  EXPECT_EQ(succeed("resume parts")["time"], 2);
  const auto parts = succeed("resume parts --until 4");
  expect_same_output(scratch / "parts", scratch / "whole");
  EXPECT_EQ(parts["energy_error"], whole["energy_error"]);
  EXPECT_EQ(parts["steps"], whole["steps"]);
  EXPECT_THAT(contents(scratch / "parts/run.toml"), HasSubstr("until = 4\n"));
}

/// Has an unbroken run to compare with.
class BrokenRun : public RunCommand {
 protected:
  BrokenRun() { succeed(run + " -o whole"); }

  void expect_resumes_to_the_same_end() {
    succeed("resume tucana-run");
    expect_same_output(scratch / "tucana-run", scratch / "whole");
  }

  const std::string run = cluster + " --until 10 --every 0.04";
};

TEST_F(BrokenRun, WallLimitHoldsForEachLeg) {
  EXPECT_EQ(tucana(run + " --wall-limit 0.001s").status, 3);
  EXPECT_EQ(tucana("resume tucana-run").status, 3);
  succeed("resume tucana-run --wall-limit none");
  expect_same_output(scratch / "tucana-run", scratch / "whole");
}

TEST_F(BrokenRun, KillsAtRandomMomentsLoseNothing) {
  std::mt19937 random(1);
  for (int kill = 0; kill < 10; ++kill) {
    Program program(words(kill == 0 ? run + " --checkpoint-every 0.002s" : "resume tucana-run"), launch);
    wait_for(fmt::format("tucana-run/snap_{:04}.hdf5", 22 * kill), program);
    std::this_thread::sleep_for(1us * (random() % 3000));
    program.signal(SIGKILL);
    program.wait();
  }
  expect_resumes_to_the_same_end();
}

TEST_F(BrokenRun, CutCheckpointIsNamedAndTheOneBeforeUsed) {
  succeed(run + " --checkpoint-every 0.01s");
  const fs::path checkpoint = scratch / "tucana-run/checkpoint";
  fs::resize_file(checkpoint, fs::file_size(checkpoint) / 2);
  EXPECT_THAT(tucana("resume tucana-run").err, HasSubstr("tucana-run/checkpoint is damaged"));
  expect_resumes_to_the_same_end();
}

TEST_F(BrokenRun, FullDiskLosesNothing) {
  EXPECT_EQ(tucana(run + " --wall-limit 0.001s").status, 3);
  const auto checkpoint_size = fs::file_size(scratch / "tucana-run/checkpoint");
  for (const auto room : {checkpoint_size / 2, fs::file_size(scratch / "whole/log.csv") - 100}) {
    launch.max_file_size = room;
    expect_failure("resume tucana-run --wall-limit none", 1,
                   AllOf(HasSubstr("cannot write"), HasSubstr("tucana resume")));
  }
  launch.max_file_size.reset();
  succeed("resume tucana-run --wall-limit none");
  expect_same_output(scratch / "tucana-run", scratch / "whole");
}

TEST_F(RunCommand, SignalsStopItReadyToResume) {
  const std::string run = cluster + " --softening 0.01 --every 1";
  std::string line = run + " --until 1e6";
  nlohmann::json report{{"snapshots", 0}};
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    Program program(words(line + " --json"), launch);
    wait_for(fmt::format("tucana-run/snap_{:04}.hdf5", report["snapshots"].get<int>()), program);
    program.signal(signal);
    const Outcome outcome = program.wait();
    ASSERT_EQ(outcome.status, 3) << outcome;
    EXPECT_THAT(outcome.err, HasSubstr("tucana resume tucana-run"));
    report = nlohmann::json::parse(outcome.out);
    line = "resume tucana-run";
  }
  const std::string until = fmt::format(" --until {}", report["time"].get<double>() + 1);
  succeed(line + until);
  succeed(run + until + " -o whole");
  expect_same_output(scratch / "tucana-run", scratch / "whole");
}

TEST_F(RunCommand, SecondProcessIsTurnedAway) {
  Program first(words(cluster + " --softening 0.01 --until 1e6"), launch);
  wait_for("tucana-run/snap_0000.hdf5", first);
  expect_failure("resume tucana-run", 2, HasSubstr("in use by another"));
  expect_failure(cluster + " --until 1 --overwrite", 2, HasSubstr("in use by another"));
  first.signal(SIGTERM);
  EXPECT_EQ(first.wait().status, 3);
  EXPECT_EQ(snapshots(scratch / "tucana-run").size(), 1);
}

TEST_F(RunCommand, ResumingOnAnotherDeviceSaysThatBitsWillDiffer) {
  succeed(cluster + " --until 0.1");
  {
    const RunFolder folder = RunFolder::open(scratch / "tucana-run");
    Checkpoint checkpoint = read_checkpoint(folder);
    checkpoint.device = "GRAPE-6";
    write_checkpoint(folder, checkpoint);
  }
  const Outcome outcome = tucana("resume tucana-run --until 0.2");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("GRAPE-6"), HasSubstr("bits will differ")));
}

}  // namespace
}  // namespace tucana::test
