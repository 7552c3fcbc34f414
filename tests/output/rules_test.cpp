// The parts of a run that decide things: settings, schedule, ledger, guard, pacer and write queue.

#include <atomic>
#include <future>
#include <random>

#include "output/background_queue.hpp"
#include "output/config.hpp"
#include "output/pacer.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace tucana::test {
namespace {

using testing::ElementsAre;

RunSettings of_file(OptionValues options) {
  options.insert({{"input", "stars.txt"}, {"until", "1"}});
  return choose_settings(options);
}

TEST(Settings, OptionsWithoutEffectAreRefused) {
  EXPECT_ERROR(InputError, of_file({{"dt", "0.1"}}), "--dt needs --integrator leapfrog");
  EXPECT_ERROR(InputError, of_file({{"integrator", "leapfrog"}}), "needs --dt");
  EXPECT_ERROR(InputError, of_file({{"integrator", "leapfrog"}, {"dt", "1"}, {"eta", "1"}}), "--eta is for");
  EXPECT_ERROR(InputError, of_file({{"integrator", "leapfrog"}, {"dt", "1"}, {"neighbours", "on"}}),
               "--neighbours on");
  EXPECT_ERROR(InputError, of_file({{"n", "100"}}), "-n needs --model");
  EXPECT_ERROR(InputError, of_file({{"seed", "1"}}), "--seed needs --model");
  EXPECT_ERROR(InputError, of_file({{"model", "king"}}), "not both");
  EXPECT_ERROR(InputError, choose_settings({{"model", "king"}, {"n", "9"}, {"columns", "m,x,y,z,vx,vy,vz"}}),
               "--columns is for a file");
  EXPECT_ERROR(InputError, choose_settings({{"model", "king"}, {"n", "9"}, {"units", "Msun,pc,km/s"}}),
               "--half-mass-radius");
  EXPECT_ERROR(InputError, choose_settings({{"until", "1"}}), "no stars");
  EXPECT_ERROR(InputError, choose_settings({{"input", "a"}}), "--until is missing");
}

TEST(Settings, BadValuesAreRefused) {
  for (const char* name : {"every", "eta", "max-error", "wall-limit", "checkpoint-every"}) {
    for (const char* value : {"0", "-1", "nan", "inf", "", "1,5", "soon"}) {
      EXPECT_ERROR(InputError, of_file({{name, value}}), name) << value;
    }
  }
  EXPECT_ERROR(InputError, of_file({{"wall-limit", "1e308d"}}), "too long");
  EXPECT_ERROR(InputError, of_file({{"precision", "half"}}), "auto|double|double-single|single");
  EXPECT_ERROR(InputError, of_file({{"softening", "-1"}}), "below 0");
  EXPECT_ERROR(InputError, of_file({{"every", "1e-9"}}).resolve({}), "1e+09 snapshots");
  EXPECT_ERROR(InputError, of_file({{"every", "1e-7"}}).resolve({.time = 5}), "snapshots; the limit is");
  EXPECT_ERROR(InputError, of_file({{"until", "1Myr"}}).resolve({}), "--until");
}

TEST(Settings, TakeUnits) {
  RunSettings settings = of_file({{"until", "100Myr"}, {"softening", "0.002kpc"}, {"wall-limit", "1.5h"}});
  settings.resolve({.units = Units::astronomical()});
  EXPECT_NEAR(settings.end(), 102.271, 1e-3);  // 1 km/s is 1.02271 pc/Myr
  EXPECT_DOUBLE_EQ(settings.engine().softening, 2);
  EXPECT_EQ(settings.wall_limit, 5400);
}

TEST(Settings, CommandLineOverrulesTheConfig) {
  const OptionValues config{
      {"model", "plummer"}, {"n", "10"}, {"units", "nbody"}, {"until", "1"}, {"eta", "0.3"}};
  EXPECT_EQ(choose_settings({{"n", "20"}}, config).model.n, 20);
  EXPECT_EQ(choose_settings({{"input", "stars.txt"}}, config).reading.units, "");
  EXPECT_FALSE(choose_settings({{"integrator", "leapfrog"}, {"dt", "1"}}, config).eta);
  EXPECT_ERROR(InputError, choose_settings({}, {{"input", "a"}, {"dt", "1"}}), "--dt needs");
}

TEST(Config, SettingsFileReadsBackToTheBit) {
  const Scratch scratch;
  std::mt19937_64 random(1);
  const auto number = [&] {
    return fmt::format("{}", std::pow(10, std::uniform_real_distribution(-30.0, 30.0)(random)));
  };
  for (int trial = 0; trial < 20; ++trial) {
    RunSettings settings = choose_settings({{"model", "king"},
                                            {"n", "100"},
                                            {"imf", "kroupa"},
                                            {"half-mass-radius", "2pc"},
                                            {"seed", std::to_string(random())},
                                            {"until", number() + "Myr"},
                                            {"eta", number()},
                                            {"softening", number()},
                                            {"wall-limit", number()},
                                            {"device", "1.50\nA, \"B\"\n2"},
                                            {"out", "it's \"a\"\\b\n# é"}});
    const StarTable stars{.units = Units::astronomical()};
    settings.resolve(stars);
    const auto file = scratch.write(
        "run.toml", settings_file(Checkpoint::at_start(settings, SimulationState::at_start(stars))));
    const RunSettings again = choose_settings({}, read_config(file));
    EXPECT_EQ(again.values(), settings.values());
    EXPECT_EQ(again.end(), settings.end());
  }
}

TEST(Config, TakesWhatPeopleWrite) {
  const Scratch scratch;
  const OptionValues values = read_config(scratch.write(
      "a.toml",
      "\xEF\xBB\xBFinput = 'stars.txt'\r\nmass-range = [0.1, 50]  # Msun\r\nn = 1_000\r\ntiming = true"));
  EXPECT_EQ(
      values,
      (OptionValues{
          {"input", scratch / "stars.txt"}, {"mass-range", "0.1,50"}, {"n", "1000"}, {"timing", "true"}}));
}

TEST(Config, RepeatableOptionsTakeAListOrOneValue) {
  const Scratch scratch;
  const auto devices = [&](const std::string& value, OptionValues command_line = {}) {
    command_line.insert({{"input", "stars.txt"}, {"until", "1"}});
    return choose_settings(command_line, read_config(scratch.write("a.toml", "device = " + value))).devices;
  };
  EXPECT_THAT(devices("'A, B'"), ElementsAre("A, B"));
  EXPECT_THAT(devices("[0, 'gpu', 0]"), ElementsAre("0", "gpu", "0"));
  EXPECT_THAT(devices("[]"), ElementsAre());
  EXPECT_THAT(devices("[0, 1]", {{"device", "cpu"}}), ElementsAre("cpu"));
  EXPECT_ERROR(InputError, devices("[0, '']"), "line 1: device: the value is empty");
}

TEST(Config, MistakesAreNamedWithTheirLine) {
  const Scratch scratch;
  const auto read = [&](const std::string& line) {
    read_config(scratch.write("a.toml", "until = 1\n" + line));
  };
  EXPECT_ERROR(InputError, read("t_end = 2"), "a.toml, line 2: unknown key 't_end'");
  EXPECT_ERROR(InputError, read("max_error = 2"), "write max-error");
  EXPECT_ERROR(InputError, read("eta = nan"), "line 2: eta:");
  EXPECT_ERROR(InputError, read("every = 1Myr"), "line 2");
  EXPECT_ERROR(InputError, read("[run]\neta = 1"), "outside any [section]");
  EXPECT_ERROR(InputError, read_config(scratch / "absent.toml"), "cannot read");
}

std::vector<double> times_of(const Schedule& schedule) {
  std::vector<double> times{schedule.start};
  while (times.back() < schedule.end()) times.push_back(schedule.next_after(times.back()));
  return times;
}

TEST(Schedule, TimesAreThoseMeant) {
  EXPECT_THAT(times_of({0, 0.1, {0.7}}), ElementsAre(0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7));
  EXPECT_THAT(times_of({-0.3, 0.1, {0.1}}), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(times_of({2.5, 1, {3, 4.5}}), ElementsAre(2.5, 3, 3.5, 4.5));
  EXPECT_THAT(times_of({0, 5, {1}}), ElementsAre(0, 1));
  EXPECT_THAT(times_of({0, 1e12, {1}}), ElementsAre(0, 1));
}

TEST(Schedule, NoTimeIsMissingOrDoubled) {
  std::mt19937 random(1);
  std::uniform_real_distribution exponent(-3.0, 3.0);
  for (int trial = 0; trial < 200; ++trial) {
    const double start = (trial % 3 - 1) * std::pow(10, exponent(random));
    const double every = std::pow(10, exponent(random));
    const std::size_t count = 1 + random() % 200;
    const auto times = times_of({start, every, {start + static_cast<double>(count) * every}});
    ASSERT_EQ(times.size(), count + 1);
    for (std::size_t k = 0; k < count; ++k) ASSERT_NEAR(times[k + 1] - times[k], every, 1e-8 * every);
  }
}

Reading reading(double bulk, double kinetic, double potential) {
  return {.kinetic = bulk + kinetic,
          .potential = potential,
          .internal_kinetic = kinetic,
          .internal_potential = potential};
}

TEST(Ledger, OrbitDoesNotHideTheClustersError) {
  const Errors errors = Ledger{reading(1001, 1, -2)}.errors(reading(1001, 1.5, -2));
  EXPECT_DOUBLE_EQ(errors.energy, 0.0005);
  EXPECT_DOUBLE_EQ(errors.cluster_energy, 0.5);
}

TEST(Ledger, EnergyNearZeroIsNotTheDivisor) {
  EXPECT_NEAR(Ledger{reading(0, 1.99, -2)}.errors(reading(0, 1.89, -2)).energy, -0.05, 1e-14);
}

TEST(Ledger, WithoutAClusterBothErrorsAreOne) {
  EXPECT_EQ(Ledger{reading(2, 1e-33, 0)}.errors(reading(3, 0, 0)).cluster_energy, 0.5);
  EXPECT_EQ(Ledger{}.errors({}).cluster_energy, 0);
}

TEST(Ledger, RoundingIsNoJump) {
  const Reading start = reading(0, 1, -2);
  EXPECT_EQ(Ledger{start}.jump(start, reading(0, 1e14, -1e14 - 0.9)), 0);
  EXPECT_NEAR(Ledger{start}.jump(start, reading(0, 1, -2.001)), 1e-3, 1e-12);
}

TEST(Guard, ErrorsThatTheSettingsExplainAreLeftAlone) {
  const auto verdict = [](const EngineSettings& settings, double jump, double max_error = 1e-3) {
    return Guard().judge(jump, jump_limits(settings, max_error));
  };
  const EngineSettings usual{.scheme = Scheme::hermite4, .eta = 0.1};
  EXPECT_EQ(verdict(usual, 1e-6), Guard::Verdict::keep);
  EXPECT_EQ(verdict(usual, 1e-4), Guard::Verdict::redo);
  EXPECT_EQ(verdict(usual, 1e-6, 1e-7), Guard::Verdict::redo);
  for (const EngineSettings& coarse :
       {EngineSettings{.scheme = Scheme::hermite4, .eta = 1},
        {.scheme = Scheme::hermite4, .precision = Precision::single, .eta = 0.1},
        {.scheme = Scheme::leapfrog, .dt = 1}}) {
    EXPECT_EQ(verdict(coarse, 1e-4), Guard::Verdict::keep);
    EXPECT_EQ(verdict(coarse, 2e-3), Guard::Verdict::redo);
  }
}

TEST(Guard, HoldsARunToThePromisedRateOverItsWholeLength) {
  const JumpLimits limits = jump_limits({.eta = default_eta(Scheme::hermite6)}, 1e-3);
  const auto redo_above = [&](Standing standing) { return keeping_the_rate(limits, standing).redo; };
  EXPECT_DOUBLE_EQ(redo_above({.elapsed = 0.25, .interval = 0.25}), 6.25e-7);
  EXPECT_DOUBLE_EQ(redo_above({.elapsed = 10, .interval = 1, .error = -2e-6}), 8e-6);
  EXPECT_DOUBLE_EQ(redo_above({.elapsed = 10, .interval = 0.5, .error = 3e-5}), 2.5e-7);
  EXPECT_DOUBLE_EQ(redo_above({.elapsed = 10, .interval = 0.5, .error = 3e-5, .halvings = 2}), 2e-5);
  EXPECT_DOUBLE_EQ(redo_above({.elapsed = 1000, .interval = 1, .error = 3e-5}), 2e-5);
}

TEST(Pacer, CheckpointsTakeASmallShareAndLoseLittle) {
  for (const double cost : {0.001, 20.0}) {
    Pacer pacer(0, static_cast<std::size_t>(cost * 2e5), {}, {});
    double spent = 0;
    double last = 0;
    for (int second = 1; second < 86400; ++second) {
      if (pacer.checkpoint_due(second)) {
        pacer.note_checkpoint(second, 0);
        pacer.note_writing(cost);
        spent += cost;
        last = second;
      }
      ASSERT_LE(spent, 0.0201 * second);
      ASSERT_LE(second - last, std::max(600.0, 50 * cost));
    }
  }
}

TEST(Pacer, StopsInTimeToWriteTheCheckpoint) {
  Pacer pacer(0, 10, {}, 1000);
  pacer.note_writing(40);
  double now = 0;
  while (!pacer.out_of_time(now)) pacer.note_pause(now += 70);
  EXPECT_LT(now + 40, 1000);
  EXPECT_GT(now, 700);
}

TEST(BackgroundQueue, HoldsOneLargeJobButLetsSmallOnesBy) {
  BackgroundQueue queue;
  std::promise<void> release;
  std::atomic<bool> released = false;
  queue.add(1 << 30, [&] { release.get_future().wait(); });
  queue.add(0, [] {});
  std::thread second([&] {
    queue.add(1 << 30, [] {});
    EXPECT_TRUE(released);
  });
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  released = true;
  release.set_value();
  second.join();
  queue.finish();
}

TEST(BackgroundQueue, NothingIsDoneAfterAFailure) {
  BackgroundQueue queue;
  std::promise<void> release;
  queue.add(0, [&] {
    release.get_future().wait();
    throw Error("disk full");
  });
  queue.add(0, [] { ADD_FAILURE(); });
  release.set_value();
  EXPECT_ERROR(Error, queue.finish(), "disk full");
}

}  // namespace
}  // namespace tucana::test
