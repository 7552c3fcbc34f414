#include "output/run.hpp"

#include <random>

#include "io/read.hpp"
#include "io/write.hpp"
#include "output/record_file.hpp"
#include "scripted_engine.hpp"
#include "support/errors.hpp"
#include "support/run_files.hpp"
#include "support/scratch.hpp"

namespace tucana::test {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

double flawless(double /*time*/, double /*factor*/) { return 0; }

/// The step from `when` makes an error of `size`, which shorter steps cut as in a fourth-order scheme.
Script encounter(double when, double size) {
  return [=](double time, double factor) { return time == when ? size * std::pow(factor, 4) : 0; };
}

/// Stands in for SIGKILL: no last checkpoint is written.
struct Killed {};

class Runs : public testing::Test {
 protected:
  Runs() {
    monitor.notify = [this](const std::string& message) { messages += message + '\n'; };
  }

  Checkpoint start(const std::string& name, OptionValues options, StarTable stars = scripted_stars()) {
    options.insert({{"input", "/stars.txt"}, {"radius", "none"}});
    RunSettings settings = choose_settings(options);
    settings.resolve(stars);
    Simulation simulation = start_simulation(settings, std::move(stars), engines(), ignore_message);
    return carry_on(Checkpoint::at_start(settings, simulation.state()), simulation,
                    RunFolder::create(scratch / name, false), monitor);
  }

  Checkpoint resume(const std::string& name, const OptionValues& changes = {}) {
    const RunFolder folder = RunFolder::open(scratch / name);
    Checkpoint run = read_checkpoint(folder, monitor.notify);
    run.change_settings(changes);
    Simulation simulation(run.simulation, run.settings, engines());
    return carry_on(std::move(run), simulation, folder, monitor);
  }

  EngineMaker engines() const {
    return [this](const StarTable& /*stars*/, const EngineSettings& /*settings*/,
                  const Beginning& beginning) { return std::make_unique<ScriptedEngine>(script, beginning); };
  }

  /// At the given pause from now, and never again.
  void stop_at(int pause) {
    monitor.stop_requested = [pause]() mutable { return pause-- == 0; };
  }
  void kill_at(int pause) {
    monitor.progress = [pause](const Checkpoint& /*run*/) mutable {
      if (pause-- == 0) throw Killed{};
    };
  }

  std::vector<double> snapshot_times(const std::string& name) const {
    std::vector<double> times;
    for (const fs::path& file : snapshots(scratch / name)) times.push_back(read_particles(file).stars.time);
    return times;
  }
  std::string last_snapshot(const std::string& name) const {
    return contents(snapshots(scratch / name).back());
  }
  std::vector<double> column(const std::string& file, const std::string& name) const {
    return csv_column(scratch / file, name);
  }

  Scratch scratch;
  Script script = flawless;
  Monitor monitor;
  std::string messages;
};

TEST_F(Runs, LogHasARowForEachSnapshotAndCheck) {
  EXPECT_TRUE(start("a", {{"until", "1.3"}, {"every", "0.4"}}).is_finished());
  EXPECT_THAT(snapshot_times("a"), ElementsAre(0, 0.4, 0.8, 1.2, 1.3));
  EXPECT_THAT(column("a/log.csv", "time"), ElementsAre(0, 0.4, 0.5, 0.8, 1, 1.2, 1.3));
  EXPECT_EQ(messages, "");
}

TEST_F(Runs, WatcherGetsItsPausesAndChangesNoOutput) {
  script = encounter(0.625, 1e-4);
  start("plain", {{"until", "3"}, {"every", "0.4"}});
  int calls = 0, pauses_without_a_step = 0;
  double before = -1;
  monitor.show = [&](const Checkpoint& /*run*/, Engine& engine) {
    pauses_without_a_step += std::exchange(before, engine.time()) == engine.time() ? 1 : 0;
    return 0.02 * (calls++ % 7);
  };
  start("watched", {{"until", "3"}, {"every", "0.4"}});
  EXPECT_GT(pauses_without_a_step, 40);
  expect_same_output(scratch / "watched", scratch / "plain");
}

TEST_F(Runs, LogGrowsSlowlyOverManyChecks) {
  start("a", {{"until", "10000"}});
  EXPECT_LT(column("a/log.csv", "time").size(), 4000);  // of 20,000 checks
}

TEST_F(Runs, EndingAtTheStartWritesOneSnapshot) {
  EXPECT_TRUE(start("a", {{"until", "0"}}).is_finished());
  resume("a", {{"until", "1"}});
  EXPECT_THAT(snapshot_times("a"), ElementsAre(0, 1));
}

TEST_F(Runs, JumpIsRedoneAndItsOutputRewritten) {
  script = encounter(0.625, 1e-4);
  const Checkpoint run = start("a", {{"until", "3"}, {"every", "0.25"}});
  EXPECT_EQ(run.tally().redos, 1);
  EXPECT_NEAR(run.simulation.errors().cluster_energy, 1e-4 / 16, 1e-15);
  EXPECT_THAT(column("a/log.csv", "time"),
              ElementsAre(0, .25, .5, .75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3));
  EXPECT_THAT(column("a/log.csv", "energy_error"), Each(testing::Lt(1e-5)));
  EXPECT_EQ(column("a/log.csv", "step_factor")[3], 0.5);
  EXPECT_EQ(column("a/log.csv", "step_factor").back(), 1);
  EXPECT_EQ(read_particles(scratch / "a/snap_0003.hdf5").stars.position[0].z, 8 + 8 * 0.25);
  EXPECT_THAT(column("a/redos.csv", "time"), ElementsAre(0.5));
  EXPECT_THAT(messages, testing::AllOf(HasSubstr("t = 0.5 and 1"), HasSubstr("star 2"), HasSubstr("--eta")));
}

TEST_F(Runs, IntegrationErrorIsRedone) {
  script = [](double time, double factor) {
    if (time == 0.75 && factor > 0.25) throw IntegrationError("the step collapsed");
    return 0.0;
  };
  EXPECT_TRUE(start("a", {{"until", "2"}}).is_finished());
  EXPECT_THAT(column("a/redos.csv", "step_factor"), ElementsAre(0.5, 0.25));
}

TEST_F(Runs, NanNeverReachesTheOutput) {
  script = [](double time, double factor) { return time == 0.125 && factor == 1 ? NAN : 0.0; };
  start("a", {{"until", "1"}, {"every", "0.2"}});
  EXPECT_THAT(column("a/log.csv", "energy_error"), Each(0));
  EXPECT_EQ(snapshot_times("a").size(), 6);
}

TEST_F(Runs, JumpThatShorterStepsDoNotCureIsKeptWithinMaxError) {
  script = [](double time, double /*factor*/) { return time == 0.625 ? 5e-4 : 0; };
  const Checkpoint run = start("a", {{"until", "4"}});
  EXPECT_EQ(run.tally().redos, 4);
  EXPECT_NEAR(run.simulation.errors().energy, 5e-4, 1e-15);
  EXPECT_EQ(run.simulation.trajectory.guard.step_factor(), 1);
}

TEST_F(Runs, SteadyErrorsCauseFewRedos) {
  script = [](double /*time*/, double /*factor*/) { return 1e-5; };  // noise, whatever the step
  EXPECT_EQ(start("noise", {{"until", "100"}}).tally().redos, 2);
  script = [](double /*time*/, double factor) { return 1e-5 * std::pow(factor, 5); };
  EXPECT_LT(start("coarse", {{"until", "100"}}).tally().redos, 15);  // in 400 checks
}

TEST_F(Runs, GivesUpPastMaxErrorAndKeepsTheLastGoodState) {
  script = [](double time, double /*factor*/) { return time == 0.625 ? 0.01 : 0; };
  const OptionValues options{{"until", "2"}, {"every", "0.25"}};
  EXPECT_THAT([&] { start("a", options); },
              testing::ThrowsMessage<AccuracyError>(testing::AllOf(
                  HasSubstr("jumped by 1.0e-02 between t = 0.625"), HasSubstr("star 2 (1.0e-07)"),
                  HasSubstr("--eta below 0.00625"), HasSubstr("--max-error 0.02"))));
  EXPECT_THAT(snapshot_times("a"), ElementsAre(0, 0.25, 0.5));
  EXPECT_THAT(column("a/log.csv", "energy_error"), Each(0));
  EXPECT_EQ(read_particles(scratch / "a/last_good.hdf5").stars.time, 0.625);

  EXPECT_THROW(resume("a"), AccuracyError);
  EXPECT_TRUE(resume("a", {{"max-error", "0.02"}}).is_finished());
  EXPECT_EQ(snapshot_times("a").size(), 9);
  EXPECT_FALSE(fs::exists(scratch / "a/last_good.hdf5"));
}

TEST_F(Runs, LastStretchIsChecked) {
  script = encounter(0.5625, 1e-4);
  const Checkpoint run = start("a", {{"until", "0.7"}});
  EXPECT_NEAR(run.simulation.errors().energy, 1e-4 / 16, 1e-15);
  script = encounter(0.5625, 1e4);
  EXPECT_THROW(start("b", {{"until", "0.7"}}), AccuracyError);
}

TEST_F(Runs, RedoOfTheLastStretchLeavesNoTraceInTheTrajectory) {
  // Wrong at t = 0.7 only: a longer run finds nothing to redo.
  script = [](double time, double factor) {
    return factor < 1 ? 0 : time == 0.5625 ? 1e-4 : time == 0.875 ? -1e-4 : 0;
  };
  EXPECT_EQ(start("long", {{"until", "2"}}).tally().redos, 0);
  EXPECT_EQ(start("short", {{"until", "0.7"}}).tally().redos, 1);
  resume("short", {{"until", "2"}});
  EXPECT_THAT(snapshot_times("short"), ElementsAre(0, 0.7, 2));
  EXPECT_TRUE(last_snapshot("short") == last_snapshot("long"));
}

TEST_F(Runs, RedoAfterAnExtensionWritesTheOldEndAgain) {
  script = encounter(0.875, 1e-4);
  start("a", {{"until", "0.7"}, {"every", "0.6"}});
  EXPECT_EQ(resume("a", {{"until", "1.5"}}).tally().redos, 1);
  EXPECT_THAT(snapshot_times("a"), ElementsAre(0, 0.6, 0.7, 1.2, 1.5));
}

TEST_F(Runs, ExtendedRunEqualsALongerOne) {
  script = encounter(0.5625, 1e-3);
  start("whole", {{"until", "2"}, {"every", "0.1"}});
  start("parts", {{"until", "0.3"}, {"every", "0.1"}});
  for (const char* until : {"0.7", "1", "2"}) resume("parts", {{"until", until}});
  expect_same_output(scratch / "parts", scratch / "whole");
  EXPECT_ERROR(InputError, resume("parts", {{"until", "1.9"}}), "already reached t = 2");
}

/// Has redos in the middle and in the last stretch.
class EventfulRuns : public Runs {
 protected:
  EventfulRuns() {
    script = [](double time, double factor) {
      return encounter(0.25, 1e-4)(time, factor) + encounter(1.0625, 1e-4)(time, factor);
    };
    monitor.progress = [this](const Checkpoint& /*run*/) { ++pauses; };
    EXPECT_EQ(start("whole", options).tally().redos, 2);
    monitor.progress = Monitor().progress;
  }

  OptionValues options{{"until", "1.2"}, {"every", "0.37"}};
  int pauses = 0;
};

TEST_F(EventfulRuns, StopAtAnyPauseLosesNothing) {
  for (int pause = 0; pause < pauses; ++pause) {
    SCOPED_TRACE(pause);
    const std::string name = std::to_string(pause);
    stop_at(pause);
    EXPECT_FALSE(start(name, options).is_finished());
    EXPECT_TRUE(resume(name).is_finished());
    expect_same_output(scratch / name, scratch / "whole");
  }
}

TEST_F(EventfulRuns, KillAtAnyPauseLosesNothing) {
  std::mt19937 random(1);
  for (int pause = 0; pause < pauses; ++pause) {
    SCOPED_TRACE(pause);
    const std::string name = std::to_string(pause);
    stop_at(static_cast<int>(random() % (pause + 1)));  // where the last checkpoint is
    kill_at(pause);
    EXPECT_THROW(
        {
          start(name, options);
          resume(name);
        },
        Killed);
    resume(name);
    expect_same_output(scratch / name, scratch / "whole");
  }
}

TEST_F(EventfulRuns, ShortWallLimitStillGetsOn) {
  options["wall-limit"] = "1e-9s";
  options["until"] = "0.5";
  EXPECT_FALSE(start("a", options).is_finished());
  int legs = 1;
  while (!resume("a").is_finished()) ASSERT_LT(++legs, 100);
  EXPECT_GT(legs, 10);
}

TEST_F(Runs, RowsErasedByARedoComeBackWithTheCheckpoint) {
  script = encounter(0.75, 1e-4);
  stop_at(20);
  ASSERT_GT(start("a", {{"until", "1"}, {"every", "0.1"}}).tally().time, 0.7);
  monitor.progress = [](const Checkpoint& run) {
    if (run.tally().redos > 0) throw Killed{};
  };
  EXPECT_THROW(resume("a"), Killed);
  monitor.progress = Monitor().progress;
  script = [](double time, double /*factor*/) { return time == 0.875 ? -1e-4 : 0; };  // another device
  EXPECT_EQ(resume("a").tally().redos, 0);
  EXPECT_EQ(column("a/log.csv", "time"), snapshot_times("a"));
}

TEST_F(Runs, RunThatIsStoppedBeforeItsFirstCheckHasNoErrors) {
  stop_at(3);
  EXPECT_FALSE(start("a", {{"until", "2"}}).has_errors());
  stop_at(8);
  EXPECT_TRUE(resume("a").has_errors());
}

TEST(ScriptedSimulation, LookThatFailsItsCheckLeavesNoTraceInTheTrajectory) {
  // The energy is wrong at t = 0.7 only.
  const Script script = [](double time, double factor) {
    return factor < 1 ? 0 : time == 0.5625 ? 1e-4 : time == 0.875 ? -1e-4 : 0;
  };
  const auto engines = [&](const StarTable& /*stars*/, const EngineSettings& /*settings*/,
                           const Beginning& beginning) {
    return std::make_unique<ScriptedEngine>(script, beginning);
  };
  Simulation plain = Simulation::start(scripted_stars(), {}, engines),
             seen = Simulation::start(scripted_stars(), {}, engines);
  seen.evolve(0.7);
  EXPECT_EQ(seen.present()->stars.time, 0.7);
  EXPECT_NEAR(seen.state().errors().energy, 0, 1e-15);
  EXPECT_EQ(seen.state().tally.redos, 1);
  for (Simulation* each : {&plain, &seen}) each->evolve(2);
  EXPECT_TRUE(seen.present()->stars == plain.present()->stars);
}

TEST_F(Runs, LostLogDoesNotLoseTheRun) {
  start("a", {{"until", "1"}});
  fs::remove(scratch / "a/log.csv");
  resume("a", {{"until", "2"}});
  EXPECT_THAT(messages, HasSubstr("log.csv was changed or removed"));
  EXPECT_THAT(column("a/log.csv", "time"), ElementsAre(1.5, 2));
}

TEST_F(Runs, CheckpointHoldsEveryColumn) {
  StarTable stars = scripted_stars();
  stars.units = Units::parse("1e10Msun,kpc,km/s,G=43007.1");
  stars.id = {~0ULL, 7};
  stars.radius = {0.1, 0.2};
  stars.extra = {{"age", std::vector{1.5, 2.5}},
                 {"kind", std::vector<std::int64_t>{-1, 3}},
                 {"name", std::vector<std::string>{"", "α Cen"}}};
  start("a", {{"until", "0.1"}}, stars);
  EXPECT_TRUE(*read_checkpoint(RunFolder::open(scratch / "a")).simulation.trajectory.now.stars == stars);
}

TEST_F(Runs, AnyDamageIsNoticedAndThePreviousCheckpointUsed) {
  start("a", {{"until", "1"}});
  const RunFolder folder = RunFolder::open(scratch / "a");
  const std::string whole = contents(folder.checkpoint());
  std::mt19937 random(1);
  for (int trial = 0; trial < 100; ++trial) {
    std::string damaged = whole;
    const std::size_t place = trial < 40 ? trial / 2 : random() % whole.size();
    trial % 2 == 0 ? damaged.resize(place) : void(damaged[place] ^= 1);
    scratch.write("a/checkpoint", damaged);
    messages.clear();
    EXPECT_FALSE(read_checkpoint(folder, monitor.notify).is_finished());
    EXPECT_THAT(messages, HasSubstr("a/checkpoint is damaged"));
  }
  scratch.write("a/checkpoint.previous", "");
  EXPECT_ERROR(InputError, read_checkpoint(folder), "checkpoint.previous is damaged");
}

TEST_F(Runs, CheckpointOfANewerReleaseIsRefusedAndKept) {
  start("a", {{"until", "1"}});
  const RunFolder folder = RunFolder::open(scratch / "a");
  std::string bytes;
  records::Writer newer([&bytes](std::string_view piece) { bytes += piece; });
  newer.write({{{"tucana checkpoint version", std::vector<std::int64_t>{1000}}}});
  newer.finish();
  scratch.write("a/checkpoint", bytes);
  EXPECT_ERROR(InputError, read_checkpoint(folder), "format version 1000");
  EXPECT_TRUE(fs::exists(folder.checkpoint()));
}

TEST_F(Runs, CheckpointWhoseRecordsDisagreeIsRefused) {
  start("a", {{"until", "1"}});
  const RunFolder folder = RunFolder::open(scratch / "a");
  const Checkpoint sound = read_checkpoint(folder);
  const auto with_stars = [&](const auto& change) {
    return [=](Checkpoint& run) {
      StarTable stars = *run.simulation.trajectory.first_stars;
      change(stars);
      run.simulation.trajectory.first_stars = std::make_shared<const StarTable>(stars);
    };
  };
  const std::function<void(Checkpoint&)> faults[] = {
      with_stars([](StarTable& stars) { stars.position.pop_back(); }),
      with_stars([](StarTable& stars) {
        stars.extra.push_back({"age", std::vector<double>()});
      }),
      [](Checkpoint& run) { run.schedule.ends.clear(); },
      [](Checkpoint& run) { run.schedule.every = NAN; },
      [](Checkpoint& run) { run.output.snapshot_time = 2; },
      [](Checkpoint& run) { run.simulation.trajectory.guard.halvings = -1; },
      [](Checkpoint& run) { run.simulation.trajectory.engine = nullptr; }};
  for (const auto& fault : faults) {
    Checkpoint run = sound;
    fault(run);
    write_checkpoint(folder, run);
    EXPECT_ERROR(InputError, read_checkpoint(folder), "a/checkpoint is not a valid checkpoint");
  }
}

TEST_F(Runs, OpenFilesStayFlat) {
  const auto open_files = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const auto before = open_files();
  auto most = before;
  monitor.progress = [&](const Checkpoint& /*run*/) { most = std::max(most, open_files()); };
  start("a", {{"until", "3"}, {"every", "0.01"}});
  EXPECT_LE(most, before + 6);
  EXPECT_EQ(open_files(), before);
}

TEST_F(Runs, OverwriteRemovesOnlyWhatARunWrote) {
  start("a", {{"until", "1"}, {"every", "0.5"}});
  const std::vector<std::string> others{"a/notes.txt", "a/snap_best.hdf5", "a/snap_0001.hdf5.bak",
                                        "a/snap_1.hdf5"};
  for (const std::string& name : others) scratch.write(name, "mine");
  EXPECT_ERROR(InputError, RunFolder::create(scratch / "a", false), "already holds a run");
  EXPECT_ERROR(InputError, RunFolder::check(scratch / "a", true, scratch / "a/snap_0002.hdf5"),
               "would remove");
  const RunFolder folder = RunFolder::create(scratch / "a", true);
  for (const std::string& name : others) EXPECT_TRUE(fs::remove(scratch / name));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);  // the lock
  EXPECT_ERROR(InputError, RunFolder::create(scratch / "a", true), "in use by another");
}

TEST_F(Runs, FileThatOnlyHasARunsNameIsNeverReplaced) {
  start("a", {{"until", "1"}});
  const auto expect_kept = [&](const std::string& name) {
    EXPECT_ERROR(InputError, RunFolder::create(scratch / "a", true),
                 name + ", which does not look like a run's");
    EXPECT_TRUE(fs::exists(scratch / "a/snap_0000.hdf5"));
    EXPECT_TRUE(fs::remove(scratch / "a" / name));
  };
  for (const std::string name : {"run.toml", "log.csv", "events.csv", "checkpoint", "snap_0001.hdf5"}) {
    scratch.write("a/" + name, "time,energy\n");
    expect_kept(name);
  }
  write_particles(scratch / "a/snap_0007.hdf5", scripted_stars());
  expect_kept("snap_0007.hdf5");
  fs::create_directory(scratch / "a/checkpoint");
  expect_kept("checkpoint");
}

TEST_F(Runs, FileWithARunsNameIsNotReplacedUnasked) {
  scratch.write("log.csv", "");
  EXPECT_ERROR(InputError, RunFolder::check(scratch.path(), false, {}), "would replace");
  EXPECT_ERROR(InputError, RunFolder::check(scratch / "log.csv", true, {}), "not a folder");
  EXPECT_ERROR(InputError, RunFolder::open(scratch.path()), "repeat its `tucana run` command");
}

}  // namespace
}  // namespace tucana::test
