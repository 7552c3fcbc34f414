#include <gmock/gmock.h>

#include "core/moments.hpp"
#include "gravity/potential.hpp"
#include "io/read.hpp"
#include "support/program.hpp"

namespace tucana::test {
namespace {

using testing::HasSubstr;

double potential_energy_of(const StarTable& stars) {
  return potential_energy(stars, potentials_on_host(stars, 0));
}
double energy_of(const StarTable& stars) { return moments(stars).kinetic + potential_energy_of(stars); }

class Make : public testing::Test {
 protected:
  Outcome make(std::string_view arguments, std::map<std::string, std::string> environment = {}) const {
    return run_tucana(words("make " + std::string(arguments)),
                      {.folder = folder.path(), .environment = std::move(environment)});
  }
  StarTable read(std::string_view name) const { return read_particles(folder / name).stars; }

  Scratch folder;
};

TEST_F(Make, EveryFormatHoldsTheSamePhysicalCluster) {
  for (const std::string name : {"a.txt", "a.csv", "a.hdf5"}) {
    const Outcome outcome = make("king --w0 7 -n 300 --imf kroupa --half-mass-radius 2pc -o " + name);
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_TRUE(read(name) == read("a.txt")) << name;
  }
  const StarTable stars = read("a.txt");
  EXPECT_EQ(stars.units.name(), "Msun,pc,km/s");
  EXPECT_NEAR(moments(stars).kinetic / potential_energy_of(stars), -0.5, 1e-12);
}

TEST_F(Make, TheReportedOptionsGiveTheSameFile) {
  const Outcome first = make("dehnen -n 100 --imf salpeter --binary-fraction 0.2 --black-hole 0.01 -o a.txt");
  ASSERT_THAT(first.err, testing::StartsWith("model: dehnen -n 100 --seed 1 --gamma 1 "));
  ASSERT_EQ(make(first.err.substr(7, first.err.find('\n') - 7) + " -o b.txt").status, 0);
  EXPECT_EQ(contents(folder / "a.txt"), contents(folder / "b.txt"));
}

TEST_F(Make, ASmallModelNeedsNoOpenCl) {
  ASSERT_EQ(make("plummer -n 500 -o a.txt", {{"OCL_ICD_VENDORS", folder.path()}}).status, 0);
  EXPECT_NEAR(energy_of(read("a.txt")), -0.25, 1e-13);
}

TEST_F(Make, TheDeviceScalesALargerModel) {
  const Outcome outcome = make("plummer -n 12000 -o a.hdf5");
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_NEAR(energy_of(read("a.hdf5")), -0.25, 1e-12);
}

TEST_F(Make, AFileIsReplacedOnlyIfAsked) {
  folder.write("a.txt", "precious");
  const Outcome refused = make("plummer -n 10 -o a.txt");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
  EXPECT_EQ(contents(folder / "a.txt"), "precious");
  EXPECT_EQ(make("plummer -n 10 -o a.txt --overwrite").status, 0);
  EXPECT_EQ(read("a.txt").size(), 10U);
}

TEST_F(Make, BadUsageNamesItsCauseAndWritesNothing) {
  for (const auto& [arguments, cause] : {std::pair{"plummer -n 10", "-o cluster.txt"},
                                         {"plummer -o a.txt", "needs -n"},
                                         {"hernquist -n 10 -o a.txt", "dehnen"},
                                         {"plummer -n 10 --w0 5 -o a.txt", "--w0 has no effect"},
                                         {"king -n 10 --w0 50 -o a.txt", "--w0: 50"},
                                         {"plummer -n 10 -o a.xyz", ".hdf5"}}) {
    const Outcome outcome = make(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  }
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Examples, HaveTheirKnownEnergies) {
  const auto energy = [](const char* name) {
    return energy_of(read_particles(std::filesystem::path(TUCANA_SOURCE_DIR) / "data" / name).stars);
  };
  EXPECT_NEAR(energy("cluster.txt"), -0.25, 1e-13);
  EXPECT_NEAR(energy("figure-eight.txt"), -1.2871419918, 1e-10);
  EXPECT_NEAR(energy("pythagorean.txt"), -769.0 / 60, 1e-13);
}

}  // namespace
}  // namespace tucana::test
