// Files of format 1 that released programs wrote on a CPU, and that every later release must open.
//
// The files in format1/ are never replaced. If a change makes these tests fail, it would also strand users'
// runs: mend the reader. A new format gets a folder and tests of its own beside them.
//
// Version 0.1.0 wrote two, of one cluster of 150 stars with six hard binaries and a tight triple:
//   run/           a run with neighbour lists, which --until 0.7 stopped between two synchronisations
//   snapshot.hdf5  the stars at t = 1.4, from --neighbours off --precision double --eta 0.2
// Version 0.2.0 wrote the others. Each NAME-later.hdf5 is what that version made of the run when it resumed
// it.
//   galaxy/  140 stars with binaries and --pn on an orbit in mw2014, after 8 mergers and 10 escapes
//   triple/  three black holes with --pn, in one regularised subsystem

#include <gmock/gmock.h>

#include "core/errors.hpp"
#include "core/kepler.hpp"
#include "gravity/potential.hpp"
#include "io/read.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

namespace fs = std::filesystem;

fs::path format1(const std::string& name) { return fs::path(TUCANA_SOURCE_DIR) / "tests/app/format1" / name; }

template <class T>
std::vector<T> column(const StarTable& stars, const std::string& name) {
  const auto found = std::ranges::find(stars.extra, name, &Column::name);
  if (found == stars.extra.end()) throw std::runtime_error("there is no column " + name);
  return std::get<std::vector<T>>(found->values);
}

TEST(Format1, SnapshotOpensWhole) {
  const StarTable stars = read_particles(format1("snapshot.hdf5")).stars;
  ASSERT_EQ(stars.size(), 150);
  EXPECT_EQ(stars.time, 1.4);
  EXPECT_EQ(stars.units, Units::astronomical());
  EXPECT_EQ(stars.mass[0], 0.4476388072412439);
  EXPECT_EQ(stars.position[0], (Vec3{-0.607124492140369, 0.21600192811273675, -0.5582759089839903}));
  EXPECT_EQ(stars.velocity[149], (Vec3{3.294954791249119, -0.16516606274081702, 0.9172429613228226}));
  EXPECT_EQ(stars.radius, std::vector(150, 2e-8));

  const auto ages = column<double>(stars, "age");
  const auto names = column<std::string>(stars, "name");
  const auto stored = column<double>(stars, "Potential");
  const std::vector<double> summed = potentials_on_host(stars, 0);
  for (std::size_t i = 0; i < stars.size(); ++i) {
    EXPECT_EQ(stars.id[i], i + 1);
    EXPECT_EQ(ages[i], static_cast<double>(i + 1) / 4);
    EXPECT_EQ(names[i], "star " + std::to_string(i + 1));
    EXPECT_NEAR(stored[i] / summed[i], 1, 1e-12);
  }
}

TEST(Format1, CheckpointResumes) {
  const Scratch scratch;
  fs::copy(format1("run"), scratch / "run");
  const Outcome outcome = run_tucana({"resume", "run", "--until", "1.4"}, {.folder = scratch.path()});
  ASSERT_EQ(outcome.status, 0) << outcome;

  const fs::path log = scratch / "run/log.csv";
  EXPECT_THAT(csv_column(log, "time"), testing::IsSupersetOf({0.0, 0.7, 1.4}));
  EXPECT_LT(std::abs(csv_column(log, "cluster_energy_error").back()), 1e-6);
  EXPECT_LT(csv_column(log, "blocks").back(), 3000);  // while the pairs go round over 10,000 times
  EXPECT_EQ(csv_column(scratch / "run/redos.csv", "time").size(), 0);

  for (const char* table : {"run/log.csv", "run/events.csv"}) {
    const std::string text = contents(scratch / table);
    const auto commas = std::ranges::count(text.substr(0, text.find('\n')), ',');
    EXPECT_EQ(std::ranges::count(text, ','), commas * std::ranges::count(text, '\n')) << table;
  }
  EXPECT_THAT(contents(scratch / "run/run.toml"),
              testing::Not(testing::HasSubstr("\nradius")));  // so none merge

  const StarTable stars = read_particles(scratch / "run/snap_0002.hdf5").stars;
  const StarTable expected = read_particles(format1("snapshot.hdf5")).stars;
  ASSERT_EQ(stars.id, expected.id);
  EXPECT_EQ(stars.mass, expected.mass);
  EXPECT_EQ(stars.radius, expected.radius);
  EXPECT_EQ(stars.units, expected.units);
  EXPECT_EQ(column<std::string>(stars, "name"), column<std::string>(expected, "name"));
  // The half-mass radius is 1 pc. Partners move at 10 km/s, so their phases must agree to a milliradian.
  for (std::size_t i = 0; i < stars.size(); ++i) {
    EXPECT_LT(norm(stars.position[i] - expected.position[i]), 1e-4) << "star " << stars.id[i];
    if (stars.id[i] == 148 || stars.id[i] == 150) continue;
    EXPECT_LT(norm(stars.velocity[i] - expected.velocity[i]), 1e-2) << "star " << stars.id[i];
  }
  // The triple's inner pair now has cycles that the reference lacks, so only its centre and its axis can
  // agree.
  const auto inner_pair = [](const StarTable& table) {
    const Body one = table.body(147), other = table.body(149),
               centre = centre_of_mass(std::array{one, other});
    return std::pair(centre.velocity,
                     semi_major_axis(norm(other.position - one.position), other.velocity - one.velocity,
                                     table.units.gravitational_constant() * centre.mass));
  };
  EXPECT_LT(norm(inner_pair(stars).first - inner_pair(expected).first), 1e-2);
  EXPECT_NEAR(inner_pair(stars).second / inner_pair(expected).second, 1, 1e-3);
}

/// Resumes a run of 0.2.0 in two legs, so that the second starts from a checkpoint of this release. Expects
/// the stars where 0.2.0 had them, to within `distance`, and the books closed to within `error`.
void expect_resumed(const std::string& name, const std::string& halfway, double distance, double error) {
  const Scratch scratch;
  fs::copy(format1(name), scratch / "run");
  const StarTable expected = read_particles(format1(name + "-later.hdf5")).stars;
  for (const std::string& until : {halfway, fmt::format("{}", expected.time)}) {
    const Outcome outcome = run_tucana({"resume", "run", "--until", until}, {.folder = scratch.path()});
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
  for (const char* file : {"snap_0001.hdf5", "log.csv", "events.csv"})
    EXPECT_TRUE(contents(scratch / "run" / file).starts_with(contents(format1(name) / file))) << file;
  for (const char* column : {"energy_error", "cluster_energy_error"}) {
    EXPECT_NEAR(csv_column(scratch / "run/log.csv", column).back(),
                csv_column(format1(name) / "log.csv", column).back(), error);
  }
  for (const char* column : {"escaped", "merged", "escaped_energy"}) {
    EXPECT_EQ(csv_column(scratch / "run/log.csv", column).back(),
              csv_column(format1(name) / "log.csv", column).back());
  }
  const StarTable stars = read_particles(scratch / "run/snap_0003.hdf5").stars;
  ASSERT_EQ(stars.id, expected.id);
  EXPECT_EQ(stars.mass, expected.mass);
  EXPECT_EQ(stars.radius, expected.radius);
  for (std::size_t i = 0; i < stars.size(); ++i)
    EXPECT_LT(norm(stars.position[i] - expected.position[i]), distance) << "star " << stars.id[i];
}

TEST(Format1, RunInAGalaxyResumesWithItsEscapersAndMergers) { expect_resumed("galaxy", "30.5", 1e-3, 1e-6); }

TEST(Format1, RelativisticTripleResumes) { expect_resumed("triple", "0.016", 1e-8, 1e-10); }

}  // namespace
}  // namespace tucana::test
