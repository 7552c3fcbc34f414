// Small systems and scatterings against known answers, and how their members are dealt out and kept.

#include <csignal>
#include <numbers>
#include <thread>

#include "core/elements.hpp"
#include "ensemble/scattering.hpp"
#include "ensemble/stint_queue.hpp"
#include "ensemble/system_runner.hpp"
#include "ensemble_program.hpp"
#include "subsystems/regularised.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/members.hpp"

namespace tucana::test {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

SystemSettings settings_of(const OptionValues& values) {
  SystemSettings settings;
  set_options(settings.options(), values, "the test");
  return settings;
}

SystemEnd run_small_system(StarTable stars, const SystemSettings& settings) {
  const auto system = SmallSystem::start(std::move(stars), settings);
  while (!system->result) system->run_stint();
  return std::move(system->result).value_or(SystemEnd());
}

SystemEnd run(StarTable stars, const OptionValues& values) {
  SystemSettings settings = settings_of(values);
  settings.resolve(stars, ignore_message);
  return run_small_system(stars, settings);
}

double value_of(const SystemEnd& end, const std::string& column, std::size_t row) {
  return std::get<std::vector<double>>(
      std::ranges::find(end.stars.extra, column, &Column::name)->values)[row];
}

/// Each body is on its orbit about the centre of mass of those before it.
StarTable nested(const std::vector<double>& masses, const std::vector<Elements>& orbits, Units units = {}) {
  StarTable stars{.units = std::move(units)};
  stars.add(masses[0], {}, {});
  for (std::size_t k = 1; k < masses.size(); ++k) {
    const Body inner = centre_of_mass(stars.bodies());
    const Body orbit =
        from_elements(orbits[k - 1], stars.units.gravitational_constant() * (inner.mass + masses[k]));
    stars.add(masses[k], inner.position + orbit.position, inner.velocity + orbit.velocity);
  }
  return stars;
}

StarTable pythagorean() {
  StarTable stars;
  stars.add(3, {1, 3, 0}, {});
  stars.add(4, {-2, -1, 0}, {});
  stars.add(5, {1, -1, 0}, {});
  return stars;
}

/// Every stint of the system must suit the device.
SystemEnd run_on_device(StarTable stars, const OptionValues& values) {
  SystemSettings settings = settings_of(values);
  settings.resolve(stars, ignore_message);
  const std::unique_ptr<SmallSystem> system = SmallSystem::start(stars, settings);
  StintQueue queue(shared_device(), 1);
  while (StintQueue::can_take(*system)) {
    queue.add(*system);
    queue.start();
    queue.finish();
  }
  return system->result.value();
}

void expect_end_of_szebehely_and_peters(const SystemEnd& end) {
  EXPECT_EQ(end.outcome, "ejection");
  EXPECT_EQ(end.pieces, "1 (2 3)");
  EXPECT_NEAR(value_of(end, "a", 1), 0.55, 0.005);
  EXPECT_NEAR(value_of(end, "e", 1), 0.99, 0.002);
  EXPECT_TRUE(std::isnan(value_of(end, "a", 0)));
  EXPECT_LT(std::abs(end.energy_error), 1e-9);
}

TEST(SmallSystem, EndsThePythagoreanProblemAsSzebehelyAndPetersDid) {
  expect_end_of_szebehely_and_peters(run(pythagorean(), {{"stop-at", "settled"}}));
  EXPECT_EQ(run(pythagorean(), {{"until", "30"}}).outcome, "unsettled");
}

TEST(StintQueue, EndsThePythagoreanProblemAsSzebehelyAndPetersDid) {
  expect_end_of_szebehely_and_peters(run_on_device(pythagorean(), {{"stop-at", "settled"}}));
}

TEST(StintQueue, LetsASquareOfStarsFallUntilTheyTouch) {
  StarTable stars;
  for (const Vec3 corner : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{-1, 0, 0}, Vec3{0, -1, 0}})
    stars.add(1, corner, {});
  // Each falls as if to this mass at the centre, and they touch at half the distance.
  const double mass = 0.25 + std::sqrt(0.5), time = (pi / 4 + 0.5) / std::sqrt(2 * mass);
  const SystemEnd free = run_on_device(stars, {{"until", fmt::format("{}", time)}});
  EXPECT_LT(norm(free.stars.position[1] - Vec3{0, 0.5, 0}), 1e-12);
  const SystemEnd end = run_on_device(
      stars, {{"until", "5"}, {"radius", fmt::format("{}", std::sqrt(0.125))}, {"stop-at", "merger"}});
  EXPECT_EQ(end.outcome, "merger");
  EXPECT_NEAR(end.stars.time, time, 3e-4);
}

TEST(StintQueue, RefusesADeviceThatGetsOtherBits) {
  const Scratch scratch;
  scratch.write("stints.cl", "kernel void run_stints(int count, global int* slots) {}");
  EXPECT_ERROR(Error, check_stints(Device({.kernel_dir = scratch.path()})), "differently from the processor");
}

TEST(SmallSystem, KeepsTheUnitsAndTheDriftOfAPairForwardsAndBackwards) {
  const StarTable start = nested({1.5, 0.5}, {{.a = 2, .e = 0.6}}, Units::parse("Msun,au,km/s"));
  const double period = 2 * pi * std::sqrt(8 / (2 * start.units.gravitational_constant()));
  const Body centre = centre_of_mass(start.bodies());
  for (const double orbits : {2.5, -2.5, 1e5 + 0.5}) {
    const SystemEnd end = run(start, {{"until", fmt::format("{}", orbits * period)}});
    EXPECT_EQ(end.stars.time, orbits * period);
    EXPECT_LT(norm(end.stars.position[1] - end.stars.position[0] - Vec3{-3.2, 0, 0}), 1e-8) << orbits;
    EXPECT_LT(norm(centre_of_mass(end.stars.bodies()).position - centre.position -
                   end.stars.time * centre.velocity),
              1e-8);
    EXPECT_EQ(end.outcome, "preservation");
  }
}

TEST(SmallSystem, CoastsThroughAnExcursionAndComesBackAsTheChainAloneDoes) {
  const StarTable start = nested({1, 0.5, 0.7}, {{.a = 1, .e = 0.3}, {.a = 300, .e = 0.9, .inclination = 1}});
  const double duration = 2 * pi * std::sqrt(cube(300) / 2.2) + 100;
  RegularisedSystem chain(members_of(start), 0, 1e-13);
  int steps = 0;
  for (; !chain.has_reached(duration); ++steps) chain.step(duration, INFINITY);
  const std::vector<Member> exact = chain.stars();

  const SystemEnd end = run(start, {{"until", fmt::format("{}", duration)},
                                    {"tolerance", "1e-9"},
                                    {"max-steps", std::to_string(steps / 10)}});
  ASSERT_EQ(end.pieces, "((1 2) 3)");
  ASSERT_EQ(end.remark, "");
  const Elements inner =
      to_elements(exact[1].position - exact[0].position, exact[1].velocity - exact[0].velocity, 1.5);
  EXPECT_NEAR(value_of(end, "e", 0), inner.e, 2e-3);
  const Vec3 third = end.stars.position[2] - centre_of_mass(end.stars.bodies()).position;
  // It is on time to within the share of the tide that was ignored.
  EXPECT_LT(norm(third - exact[2].position) / norm(exact[2].velocity), 2e-6 * 2.2 / 1.5 * duration);
}

TEST(SmallSystem, NeverIgnoresATideThatAddsUp) {
  const StarTable wide = nested({1, 1, 1}, {{.a = 1, .e = 0.1}, {.a = 5000, .inclination = 1.4}});
  EXPECT_EQ(run(wide, {{"until", "1e7"}, {"max-steps", "20000"}}).outcome, "preservation");
  EXPECT_EQ(run(wide, {{"until", "1e12"}, {"max-steps", "20000"}}).outcome, "overlong");
}

TEST(SmallSystem, MergesStarsThatFallTogetherWhenTheyTouch) {
  StarTable stars;
  stars.add(1, {0, 0, 0}, {0, 1, 0});
  stars.add(3, {1, 0, 0}, {0, 1, 0});
  const SystemEnd end = run(stars, {{"until", "5"}, {"radius", "0.05"}, {"stop-at", "merger"}});
  EXPECT_EQ(end.outcome, "merger");
  EXPECT_EQ(end.pieces, "1+2");
  EXPECT_NEAR(end.stars.time, (std::acos(std::sqrt(0.1)) + 0.3) / std::sqrt(8), 2e-5);
  EXPECT_EQ(end.stars.id, std::vector<std::uint64_t>{2});
  EXPECT_EQ(end.stars.mass[0], 4);
  EXPECT_NEAR(end.stars.radius[0], 0.05 * std::cbrt(2), 1e-15);
  EXPECT_LT(norm(run(stars, {{"until", "5"}, {"radius", "0.05"}}).stars.position[0] - Vec3{0.75, 5, 0}),
            1e-12);
}

TEST(SmallSystem, MergesBlackHolesAtTheTimeOfPetersAndRadiatesTheirMass) {
  // The first pair is followed orbit by orbit, and the second on average.
  for (const double c : {12, 100}) {
    const SystemEnd end =
        run(nested({1, 1}, {{.a = 1}}),
            {{"until", "1e9"}, {"pn", "2.5"}, {"light-speed", std::to_string(c)}, {"stop-at", "merger"}});
    const double time = 5.0 / 512 * std::pow(c, 5) * (1 - std::pow(20 / (c * c), 4));
    EXPECT_EQ(end.outcome, "merger");
    EXPECT_NEAR(end.stars.time / time, 1, 2e-3) << c;
    EXPECT_NEAR(end.stars.mass[0], 2 * 0.952, 0.01);
    EXPECT_NEAR(end.stars.kerr_spin[0], 0.686, 0.01);
    EXPECT_LT(std::abs(end.energy_error), 1e-9);
  }
}

Scattering scattering_of(const OptionValues& values) {
  ScatterSettings settings;
  set_options(settings.options(), values, "the test");
  return {settings, ignore_message};
}

std::map<std::string, CrossSection> scatter(const OptionValues& values) {
  const Scattering scattering = scattering_of(values);
  MemberCounts counts;
  for (std::uint64_t k = 0; k < scattering.rings_needed(counts) * scattering.settings().in_each_ring; ++k)
    ++counts[scattering.report(k, run_small_system(scattering.draw(k), scattering.settings().system), false)
                 .kind];
  std::map<std::string, CrossSection> by_name;
  for (const CrossSection& section : scattering.cross_sections(counts))
    by_name[section.pieces.empty() ? section.outcome : section.pieces] = section;
  return by_name;
}

TEST(Scattering, IonisesFastAsHutAndBahcallFound) {
  const CrossSection found = scatter({{"speed", "10vc"}, {"e", "0"}, {"n", "6000"}})["ionisation"];
  EXPECT_NEAR(found.area, 40.0 / 9 * pi / 100, 3 * found.error);
  EXPECT_LT(found.error, 0.07 * found.area);
}

TEST(Scattering, ExchangesSlowlyAsHeggieHutAndMcMillanFound) {
  const CrossSection found = scatter({{"speed", "0.2vc"}, {"n", "120"}})["exchange"];
  EXPECT_NEAR(found.area, 2 * 1.96 * pi / 0.04, 3 * found.error);
  EXPECT_LT(found.error, 0.08 * found.area);
}

TEST(Scattering, FindsTheGeometricCrossSectionOfFastCollisions) {
  // Each of two stars can hit each of two others, and seldom hides its companion.
  const CrossSection found = scatter(
      {{"masses", "1,1,1,1"}, {"speed", "1000"}, {"e", "0"}, {"radius", "0.05"}, {"n", "3000"}})["merger"];
  EXPECT_NEAR(found.area, 4 * pi * 0.01, 3 * found.error);
  EXPECT_LT(found.error, 0.1 * found.area);
}

TEST(Scattering, DrawsEncountersWithNoEnergyAtTheCriticalSpeed) {
  for (const char* masses : {"1,0.3,5", "1,2,0.5,0.1"}) {
    const Scattering scattering = scattering_of({{"masses", masses}, {"speed", "1vc"}, {"n", "5"}});
    for (std::uint64_t k = 0; k < 20; ++k) {
      EXPECT_NEAR(energy_of(members_of(scattering.draw(k)), 0), 0, 1e-10);
    }
  }
  EXPECT_ERROR(InputError, scattering_of({{"speed", "1"}, {"radius", "0.6"}}), "would merge by itself");
  EXPECT_ERROR(InputError, scattering_of({{"speed", "1"}, {"masses", "1,1"}}), "three or four");
  EXPECT_ERROR(InputError, scattering_of({{"speed", "1"}, {"a", "1,2"}}), "-a: 2 values");
}

TEST(SystemRunner, GetsTheBytesOfTheHostWithADevice) {
  // The second has ballast, mergers, and chains of two to four bodies.
  for (const OptionValues& own : {OptionValues{}, {{"masses", "1,1e-5,1,0.5"}, {"radius", "0.02"}}}) {
    OptionValues values{{"speed", "0.7vc"}, {"n", "100"}, {"max-steps", "2000"}};
    values.insert(own.begin(), own.end());
    const Scattering scattering = scattering_of(values);
    const SystemSettings& settings = scattering.settings().system;
    const auto draw = [&](std::uint64_t k) { return scattering.draw(k); };
    const auto report = [&](std::uint64_t k, const SystemEnd& end) {
      return scattering.report(k, end, true);
    };
    SystemRunner runner({settings, draw, report}, {.selector = std::to_string(shared_device().info().index)});
    std::vector<std::string> rows;
    deal({.threads = 2, .work = [&runner](const Desk& desk) { runner.work(desk); }},
         {.end = [] { return 400; }, .take = [&rows](const Report& one) { rows.push_back(one.rows); }},
         nullptr);
    ASSERT_EQ(rows.size(), 400);
    for (std::uint64_t k = 0; k < rows.size(); ++k)
      ASSERT_EQ(rows[k], report(k, run_small_system(draw(k), settings)).rows);
    EXPECT_GT(runner.stints_on_device(), 0);
  }
}

TEST_F(EnsembleProgram, NeedsADeviceOnlyIfOneIsNamed) {
  EXPECT_THAT(tucana("scatter --speed 9vc -n 5 --device absent").err, HasSubstr("no usable device matches"));
  EXPECT_THAT(tucana("scatter --speed 9vc -n 5 --device 0 --pn 2.5 --light-speed 1e4").err,
              HasSubstr("cores alone"));
  EXPECT_EQ(tucana("scatter --speed 9vc -n 100").err, "");
  launch.environment["OCL_ICD_VENDORS"] = (scratch / "none").string();
  const Outcome large = tucana("scatter --speed 1vc -n 1500 --threads 1");
  EXPECT_EQ(large.status, 0) << large;
  EXPECT_THAT(large.err, testing::Not(HasSubstr("warning")));
}

TEST_F(EnsembleProgram, ReportsEachSystemInItsRows) {
  scratch.write("in.csv",
                "system,id,m,x,y,z,vx,vy,vz\n"
                "\"=a, b\",1,1,0,0,0,1,0,0\n"
                "twins,1,1,0,0,0,0,0,0\nlong,1,3,1,3,0,0,0,0\ntwins,2,1,0,0,0,1,0,0\n"
                "long,2,4,-2,-1,0,0,0,0\nlong,3,5,1,-1,0,0,0,0\n");
  const Outcome outcome = tucana("ensemble in.csv --until 50 --max-steps 40 -o out.csv --json");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.out, HasSubstr(R"({"systems": 3, "seconds": )"));
  EXPECT_THAT(outcome.out, HasSubstr(R"({"failed": 1, "overlong": 1, "preservation": 1})"));
  const std::string table = contents(scratch / "out.csv");
  EXPECT_THAT(table,
              testing::StartsWith("id,m,x,y,z,vx,vy,vz,time,system,outcome,pieces,a,e,energy_error,remark\n"
                                  "1,1,50,0,0,1,0,0,50,\"'=a, b\",preservation,"));
  EXPECT_THAT(table, HasSubstr("\n2,1,0,0,0,1,0,0,0,twins,failed,"));
  EXPECT_THAT(table, HasSubstr("two stars are at one place"));
  EXPECT_THAT(table, HasSubstr(",long,overlong,"));

  EXPECT_THAT(tucana("ensemble in.csv --until 1 -o out.csv").err, HasSubstr("--overwrite"));
  EXPECT_THAT(tucana("ensemble in.csv -o other.csv").err, HasSubstr("give --until"));
  scratch.write("lone.csv", "m,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n");
  EXPECT_THAT(tucana("ensemble lone.csv --until 1 -o other.csv").err, HasSubstr("no column 'system'"));
}

TEST_F(EnsembleProgram, StopsALoneRunOnceItHasSettled) {
  scratch.write("in.txt", "3 1 3 0 0 0 0\n4 -2 -1 0 0 0 0\n5 1 -1 0 0 0 0\n");
  const Outcome outcome =
      tucana("run in.txt --units nbody --until 300 --stop-at settled --device cpu --json");
  EXPECT_THAT(outcome.out, HasSubstr(R"("stopped_at": "settled")")) << outcome;
  const std::size_t at = outcome.out.find(R"("time": )");
  EXPECT_NEAR(std::stod(outcome.out.substr(at + 8)), run(pythagorean(), {{"stop-at", "settled"}}).stars.time,
              15);
  EXPECT_THAT(tucana("resume tucana-run --json").out, HasSubstr(R"("stopped_at": null)"));
}

TEST_F(EnsembleProgram, GivesOneResultOnAnyThreadsAndRanksAndAfterAKill) {
  const std::string line = "scatter --speed 2vc -n 1000 -o ";
  ASSERT_EQ(tucana(line + "whole.csv --threads 1").status, 0);
  const std::string whole = contents(scratch / "whole.csv");

  Program killed(words(line + "killed.csv --threads 1"), launch);
  const auto has_saved = [this] {
    const std::filesystem::path progress = scratch / "killed.csv.progress";
    return exists(progress) && contents(progress).find("preservation") != std::string::npos;
  };
  while (killed.running() && !has_saved()) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  killed.signal(SIGKILL);
  ASSERT_EQ(killed.wait().status, 128 + SIGKILL);
  EXPECT_THAT(tucana(line + "killed.csv --seed 2").err, HasSubstr("is left from an ensemble with other"));
  EXPECT_THAT(tucana(line + "killed.csv --threads 3 --device 0").err, HasSubstr("going on after"));
  EXPECT_TRUE(contents(scratch / "killed.csv") == whole);
  EXPECT_FALSE(exists(scratch / "killed.csv.part") || exists(scratch / "killed.csv.progress"));

  if (!has_mpi()) return;
  const Outcome job = mpirun(3, line + "ranks.csv");
  ASSERT_EQ(job.status, 0) << job;
  EXPECT_TRUE(contents(scratch / "ranks.csv") == whole);
  ASSERT_EQ(mpirun(2, line + "devices.csv --device 0").status, 0);
  EXPECT_TRUE(contents(scratch / "devices.csv") == whole);
}

TEST(Dealer, RunsOnlySoFarAheadOfAMemberThatTakesLong) {
  std::atomic<std::uint64_t> finished = 0;
  std::uint64_t finished_meanwhile = 0, taken = 0;
  const auto work = [&](std::uint64_t member, const std::stop_token& /*stop*/) {
    while (member == 0 && (finished < 1000 || finished != finished_meanwhile)) {
      finished_meanwhile = finished;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    ++finished;
    return Report{std::to_string(member)};
  };
  const auto take = [&](const Report& report) { ASSERT_EQ(report.kind, std::to_string(taken++)); };
  EXPECT_TRUE(deal({.run = work, .threads = 2}, {.end = [] { return 100'000; }, .take = take}, nullptr));
  EXPECT_EQ(taken, 100'000);
  EXPECT_LT(finished_meanwhile, 40'000);
}

TEST(Dealer, DealsMoreMembersWhileTheFirstIsStillRunning) {
  std::atomic<bool> has_last = false;
  std::uint64_t end = 2, taken = 0;
  const auto work = [&](std::uint64_t member, const std::stop_token& /*stop*/) {
    if (member == 9) has_last = true;
    while (member == 0 && !has_last) std::this_thread::yield();
    return Report();
  };
  EXPECT_TRUE(deal({.run = work, .threads = 2},
                   {.end = [&] { return end; },
                    .take = [&](const Report& /*report*/) { ++taken; },
                    .preview = [&](const Report& /*report*/) { end = 10; }},
                   nullptr));
  EXPECT_EQ(taken, 10);
}

}  // namespace
}  // namespace tucana::test
