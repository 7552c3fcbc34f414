#include <gmock/gmock.h>

#include <cmath>
#include <locale>
#include <numbers>

#include "support/scratch.hpp"
#include "tucana/tucana.hpp"

namespace tucana::test {
namespace {

/// Its period is 2 pi, and its energy -1/8.
Cluster circular_pair() {
  return {.stars = {{.id = 9, .mass = 0.5, .position = {0.5}, .velocity = {0, 0.5}},
                    {.id = 4, .mass = 0.5, .position = {-0.5}, .velocity = {0, -0.5}}}};
}

TEST(Library, AdvancesAPairInStagesAlongItsOrbit) {
  Simulator simulator;
  Cluster pair = circular_pair();
  for (const double time : {0.0, 1.0, std::numbers::pi}) {
    const Report report = simulator.advance(pair, time, {{"eta", "0.2"}});
    EXPECT_EQ(pair.time, time);
    EXPECT_NEAR(report.energy, -0.125, 1e-7);
    ASSERT_EQ(pair.stars[1].id, 9);
    EXPECT_NEAR(pair.stars[1].position[0], 0.5 * std::cos(time), 1e-6);
    EXPECT_NEAR(pair.stars[1].velocity[0], -0.5 * std::sin(time), 1e-6);
  }
}

TEST(Library, IgnoresADecimalCommaInTheProgramsLocale) {
  struct German : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const auto advanced = [] {
    const Scratch scratch;
    Simulator simulator;
    write(scratch / "stars.csv", circular_pair());
    Cluster pair = simulator.read(scratch / "stars.csv");
    simulator.advance(pair, 1234.5, {{"eta", "0.5"}});
    write(scratch / "stars.csv", pair);
    return contents(scratch / "stars.csv");
  };
  const std::locale before = std::locale::global(std::locale(std::locale(), new German));
  const std::string in_german = advanced();
  std::locale::global(before);
  EXPECT_EQ(in_german, advanced());
}

TEST(Library, KeepsUnitsThroughModelsFilesAndRuns) {
  const Scratch scratch;
  Simulator simulator;
  Cluster cluster = simulator.make("plummer", 32, {{"mass", "100Msun"}, {"half-mass-radius", "1pc"}});
  cluster.stars[3].radius = 1e-9;
  write(scratch / "stars.csv", cluster);
  Cluster read = simulator.read(scratch / "stars.csv");
  EXPECT_EQ(read.stars[31].position, cluster.stars[31].position);
  const Report report = simulator.advance(read, 0.5);
  EXPECT_EQ(read.units, "Msun,pc,km/s");
  EXPECT_EQ(read.stars[3].radius, 1e-9);
  // A Plummer sphere has E = -0.192 G M^2 / r_h, with G = 0.0043 in these units.
  EXPECT_NEAR(report.energy, -8.3, 2.5);
  EXPECT_LT(std::abs(report.energy_error), 1e-5);
}

TEST(Library, ReportsMergersAndEscapersInAField) {
  Simulator simulator;
  Cluster cluster{.stars = {{.id = 1, .mass = 1, .position = {0.5}, .radius = 0.1},
                            {.id = 2, .mass = 2, .position = {-0.5}, .radius = 0.1},
                            {.id = 3, .mass = 0.1, .position = {0, 0, 5}, .velocity = {0, 0, 3}}}};
  const Report report = simulator.advance(cluster, 10,
                                          {{"field", "point:mass=6e3\npoint:mass=4e3"},
                                           {"position", "1e4,0,0"},
                                           {"velocity", "0,1,0"},
                                           {"escape-radius", "10"}});
  EXPECT_LT(std::abs(report.cluster_energy_error), 1e-5);
  ASSERT_EQ(cluster.stars.size(), 1);
  EXPECT_NEAR(cluster.stars[0].velocity[0], -1e-3, 1e-4);
  ASSERT_EQ(simulator.losses().size(), 2);
  const Loss &merger = simulator.losses()[0], &escape = simulator.losses()[1];
  EXPECT_EQ(merger.kind, Loss::Kind::merger);
  EXPECT_THAT(merger.ids, testing::ElementsAre(2, 1));
  EXPECT_EQ(merger.mass, 3);
  EXPECT_THAT(escape.ids, testing::ElementsAre(3));
  EXPECT_NEAR(escape.position[2], 10, 1e-2);
}

TEST(Library, NamesWhatIsWrongAndLeavesTheClusterAlone) {
  Simulator simulator;
  const auto refusal = [&](const std::function<void(Cluster&)>& spoil, double until,
                           const Settings& settings) {
    Cluster pair = circular_pair();
    spoil(pair);
    try {
      simulator.advance(pair, until, settings);
    } catch (const std::exception& error) {
      return std::string(pair.time == 0 ? error.what() : "changed");
    }
    return std::string("accepted");
  };
  const auto as_it_is = [](Cluster& /*pair*/) {};
  using testing::HasSubstr;
  EXPECT_THAT(refusal(as_it_is, -1, {{"radius", "0.1"}}), HasSubstr("before the start"));
  EXPECT_THAT(refusal(as_it_is, 1, {{"softning", "1"}}), HasSubstr("softning"));
  EXPECT_THAT(refusal(as_it_is, 1, {{"every", "1"}}), HasSubstr("every"));
  EXPECT_THAT(refusal(as_it_is, 99, {{"integrator", "leapfrog"}, {"dt", "32"}, {"max-error", "1e-9"}}),
              HasSubstr("jumped"));
  EXPECT_THAT(refusal([](Cluster& pair) { pair.stars.clear(); }, 1, {}), HasSubstr("no stars"));
  EXPECT_THAT(refusal([](Cluster& pair) { pair.stars[0].id = 4; }, 1, {}), HasSubstr("not distinct"));
  EXPECT_THAT(refusal([](Cluster& pair) { pair.stars[1].mass = NAN; }, 1, {}), HasSubstr("mass"));
  EXPECT_THAT(refusal([](Cluster& pair) { pair.stars[1].position = {0.5}; }, 1, {}), HasSubstr("softening"));
  EXPECT_THROW(simulator.make("plumber", 10), std::exception);
  EXPECT_THROW(simulator.make("plummer", 10, {{"eta", "1"}}), std::exception);
}

}  // namespace
}  // namespace tucana::test
