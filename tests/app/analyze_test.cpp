// `tucana analyze` and `tucana plot`, and the columns that the analysis gives to a run's log.

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "io/write.hpp"
#include "pictures/plot/run_figure.hpp"
#include "support/clusters.hpp"
#include "support/program.hpp"
#include "support/run_files.hpp"

namespace tucana::test {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

class Analyze : public testing::Test {
 protected:
  Outcome tucana(const std::string& line) const {
    return run_tucana(words(line), {.folder = scratch.path()});
  }
  std::string succeed(const std::string& line) const {
    const Outcome outcome = tucana(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome;
    return outcome.out;
  }
  void expect_refusal(const std::string& line, const std::string& cause) const {
    const Outcome outcome = tucana(line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_THAT(outcome.err, HasSubstr(cause)) << line;
    EXPECT_EQ(outcome.out, "") << line;
  }
  Json rows(const std::string& arguments) const {
    return Json::parse(succeed("analyze --json " + arguments));
  }
  Json rows(const StarTable& stars, const std::string& options = "") const {
    write_particles(scratch / "stars.txt", stars);
    return rows("stars.txt" + options);
  }

  Scratch scratch;
};

/// 256 bound stars, of which the last 128 are four times heavier; then a hard pair, a runaway and a tracer.
StarTable mixed_cluster() {
  StarTable stars = make_cluster({.n = 256});
  for (std::size_t i = 0; i < 256; ++i) stars.mass[i] *= i < 128 ? 0.4 : 1.6;
  add_binary(stars, 0.02, 0.001, 1e-5, 0.5, {0.5, 0, 0});
  stars.add(0.001, {0, 30, 0}, {0, 5, 0});
  stars.add(0, {0, 0, 1000}, {});
  return stars;
}

TEST_F(Analyze, ARowForEachStar) {
  StarTable stars = mixed_cluster();
  stars.extra.push_back({"label", std::vector<std::string>(260, "a,b")});
  write_particles(scratch / "=my,stars.hdf5", stars);
  const Json all = rows("=my,stars.hdf5 --stars"), whole = rows("=my,stars.hdf5")[0];
  ASSERT_EQ(all.size(), 260);
  double bound_mass = 0;
  for (const Json& star : all) bound_mass += star["bound"].get<double>() * star["mass"].get<double>();
  EXPECT_NEAR(bound_mass, whole["bound_mass"], 1e-12);
  EXPECT_EQ(all[256]["partner"], 258);
  EXPECT_NEAR(all[257]["pair_a"], 1e-5, 1e-12);
  EXPECT_EQ(all[256]["energy"], all[257]["energy"]);
  EXPECT_EQ(all[258]["place"], "unbound");
  EXPECT_NEAR(all[258]["energy"], 12.5 - bound_mass / 30, 0.3);
  EXPECT_TRUE(all[258]["partner"].is_null());
  EXPECT_NEAR(all[259]["r"], 1000, 1);
  EXPECT_THAT(succeed("analyze =my,stars.hdf5 --stars --select id=3"),
              testing::EndsWith(",\"a,b\",\"./=my,stars.hdf5\"\n"));
  EXPECT_EQ(rows("=my,stars.hdf5 --stars --select label=c").size(), 0);
}

TEST_F(Analyze, SelectionsNarrowTheCountsAndLeaveTheCluster) {
  const StarTable stars = mixed_cluster();
  const Json whole = rows(stars)[0],
             heavy = rows(stars, " --select mass=0.005..0.01 --select id=..200,250")[0];
  EXPECT_EQ(heavy["n"], 73);
  EXPECT_NEAR(heavy["mass"], 73 * 1.6 / 256, 1e-12);
  EXPECT_EQ(heavy["hard_binaries"], 0);
  EXPECT_EQ(heavy["centre_x"], whole["centre_x"]);
  EXPECT_EQ(rows(stars, " --select id=259")[0]["r50"], rows(stars, " --stars --select id=259")[0]["r"]);
  const Json pair = rows(stars, " --binaries --select id=258");
  ASSERT_EQ(pair.size(), 1);
  EXPECT_EQ(pair[0]["id1"], 257);
  expect_refusal("analyze stars.txt --select type=14", "no column 'type'");
  expect_refusal("analyze stars.txt --select mass=2..1", "smaller value comes first");
  expect_refusal("analyze stars.txt --select mass", "not a column with its values");
  expect_refusal("analyze stars.txt --stars --sky", "needs physical units");
}

TEST_F(Analyze, MassFunctionsAndBinaryFractionsByRadius) {
  const StarTable stars = mixed_cluster();
  const Json bins = rows(stars, " --mass-function --bins 1");
  ASSERT_EQ(bins.size(), 2);
  EXPECT_EQ(bins[0]["n"], 258);
  EXPECT_NEAR(bins[0]["dn_dm"], 258 / 0.009, 1e-6);
  EXPECT_EQ(bins[1]["binary_fraction"], 1);
  const Json shells = rows(stars, " --profile --edges 0,20,100"),
             outer = rows(stars, " --mass-function --edges 20,100");
  EXPECT_EQ(shells[0]["stars"], 258);
  EXPECT_GE(shells[0]["binary_fraction"], 1.0 / 257);
  EXPECT_NEAR(shells[1]["segregation"], 0.001 / (1.022 / 259), 1e-12);
  ASSERT_EQ(outer.size(), 1);
  EXPECT_EQ(outer[0]["n"], 1);
}

TEST_F(Analyze, FarClusterWithADistantHardPair) {
  StarTable stars = make_cluster({.n = 256});
  for (Vec3& x : stars.position) x.x += 1000;
  add_binary(stars, 0.02, 0.02, 1e-4, 0, {1020, 0, 0});
  const Json row = rows(stars).at(0);
  EXPECT_LT(norm(Vec3{row["centre_x"], row["centre_y"], row["centre_z"]} - Vec3{1000, 0, 0}), 0.3);
  EXPECT_EQ(row["centre"], "density");
  EXPECT_NEAR(row["r50"], 0.8, 0.08);
  EXPECT_GE(row["bound_mass"], 1);
  EXPECT_EQ(row["hard_binaries"], 1);
  const Json info = Json::parse(succeed("info stars.txt --json"));
  for (const char* key : {"n", "mass", "energy", "virial_ratio"}) EXPECT_EQ(row[key], info[key]) << key;

  const Json pair = rows("stars.txt --binaries").back();
  EXPECT_EQ(pair["id1"], 257);
  EXPECT_EQ(pair["id2"], 258);
  EXPECT_NEAR(pair["a"], 1e-4, 1e-12);
}

TEST_F(Analyze, TenStarsWhoseMassesSumToJustUnderOne) {
  StarTable stars;
  for (const double x : {1, -1, 2, -2, 3, -3, 4, -4, 5, -5}) stars.add(0.1, {x, 0, 0}, {});
  const Json row = rows(stars, " --centre mass --fractions 50%,1,0.005,0.6").at(0);
  EXPECT_EQ(row["centre"], "mass");
  EXPECT_NEAR(row["r00.5"], 1, 1e-14);
  EXPECT_NEAR(row["r50"], 3, 1e-14);
  EXPECT_NEAR(row["r60"], 3, 1e-14);
  EXPECT_NEAR(row["r100"], 5, 1e-14);
}

TEST_F(Analyze, BoundOptionLeavesOutEscapers) {
  StarTable stars = make_cluster({.n = 256});
  const Json alone = rows(stars, " --bound").at(0);
  stars.add(0.3, {100, 0, 0}, {5, 0, 0});
  EXPECT_NEAR(rows(stars).at(0)["r90"], 100, 0.3);
  EXPECT_NEAR(rows("stars.txt --bound").at(0)["r90"], alone["r90"], 1e-3);
  EXPECT_NEAR(rows("stars.txt --bound --profile").back()["enclosed_mass"], alone["bound_mass"], 1e-12);
  const Json rings = rows("stars.txt --projected x --edges 0,1000,2000");
  EXPECT_EQ(rings[0]["n"], rows("stars.txt --profile --bins 1")[0]["n"]);
  EXPECT_EQ(rings[1]["surface_density"], 0);
  EXPECT_TRUE(rings[1]["sigma_los"].is_null());
}

TEST_F(Analyze, HierarchyInPhysicalUnits) {
  scratch.write("triple.txt",
                "3e-6 1 0 0 0 6.2830666 0\n"
                "1 0 0 0 0 0 0\n"
                "1 100 0 0 0 0 0.8885598\n");
  const Json binary = rows("triple.txt --units Msun,au,au/yr --binaries").at(0);
  EXPECT_EQ(binary["m1"], 3e-6);
  EXPECT_NEAR(binary["period"], 1, 1e-4);
  const Json outer = rows("triple.txt --units Msun,au,au/yr --hierarchies").at(0);
  EXPECT_EQ(outer["members"], "((1 2) 3)");
  EXPECT_NEAR(outer["a"], 100, 0.01);
  EXPECT_NEAR(outer["mutual_inclination"], 90, 0.01);
}

TEST_F(Analyze, OneStarHasNoNanAndEmptyTablesKeepTheirHeader) {
  scratch.write("one.txt", "1 0 0 0 1 0 0\n");
  EXPECT_THAT(succeed("analyze one.txt"),
              testing::EndsWith("\n0,1,1,0.5,,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0.5,0,0,,mass,0,,one.txt\n"));
  EXPECT_THAT(succeed("analyze one.txt --binaries"), StartsWith("time,id1,id2,m1,m2,a,e,"));
  EXPECT_EQ(rows("one.txt --binaries"), Json::array());
}

TEST_F(Analyze, RunFolderAgreesWithItsLog) {
  succeed("run --model plummer -n 128 --virial-ratio 0.8 --softening 0.05 --until 1 --every 0.5 -o run");
  const Json table = rows("run");
  ASSERT_EQ(table.size(), 3);
  const std::vector<double> times = csv_column(scratch / "run/log.csv", "time");
  for (const Json& row : table) {
    const std::size_t at = std::ranges::find(times, row["time"].get<double>()) - times.begin();
    for (const std::string name :
         {"energy", "core_radius", "r01", "r50", "r90", "binaries", "centre_y", "bound_mass"}) {
      EXPECT_NEAR(csv_column(scratch / "run/log.csv", name).at(at), row[name], 1e-7) << name;
    }
  }
  EXPECT_EQ(rows("run --last"), Json::array({table[2]}));
  const Json files = rows("run/snap_0002.hdf5 run/snap_0000.hdf5");
  EXPECT_NEAR(files.at(0)["energy"], table[2]["energy"], 1e-13);
  EXPECT_EQ(files.at(1)["time"], 0);
  EXPECT_LT(rows("run --last --softening 0").at(0)["energy"], table[2]["energy"].get<double>() - 1e-3);
}

TEST_F(Analyze, RefusesWhatItCannotUse) {
  scratch.write("two.txt", "1 0 0 0 0 0 0\n1 1 0 0 0 1 0\n");
  scratch.write("same.txt", "1 0 0 0 0 0 0\n1 0 0 0 0 1 0\n");
  expect_refusal("analyze two.txt absent.txt", "absent.txt");
  expect_refusal("analyze .", "not a run folder");
  expect_refusal("analyze same.txt", "line 2");
  expect_refusal("analyze two.txt --fractions 50", "like 0.25 or 25%");
  expect_refusal("analyze two.txt --binaries --profile", "one table");
  expect_refusal("analyze two.txt --bins 5", "need --profile");
  expect_refusal("analyze two.txt --profile --edges 2,1", "larger than the one before");
  expect_refusal("analyze two.txt --binaries --centre mass", "radii and profiles");

  write_particles(scratch / "physical.hdf5", make_cluster({.n = 100, .half_mass_radius = 1, .mass = 100}));
  EXPECT_THAT(tucana("analyze two.txt physical.hdf5").err, HasSubstr("not those of the files before"));
}

using Plot = Analyze;

TEST_F(Plot, WritesEachFormatAndSurvivesAHalfWrittenRow) {
  succeed("run --model plummer -n 64 --softening 0.05 --until 1 --every 0.25 -o run");
  succeed("plot run");
  EXPECT_THAT(contents(scratch / "run/plot.png"), StartsWith("\x89PNG"));
  succeed("plot run -o chart.pdf");
  EXPECT_THAT(contents(scratch / "chart.pdf"), StartsWith("%PDF"));
  succeed("plot run -o chart.SVG");
  EXPECT_THAT(contents(scratch / "chart.SVG"),
              testing::AllOf(HasSubstr("<path"), testing::EndsWith("</svg>\n")));

  std::ofstream(scratch / "run/log.csv", std::ios::app) << "1.25,-0.2";
  succeed("plot run -o again.png");
  EXPECT_TRUE(contents(scratch / "again.png") == contents(scratch / "run/plot.png"));
  std::ofstream(scratch / "run/log.csv", std::ios::app) << '\n';
  expect_refusal("plot run", "2 cells, but the header has");
  expect_refusal("plot run -o chart.jpg", ".png|.svg|.pdf");
  expect_refusal("plot run -o absent/chart.png", "no folder absent");
  expect_refusal("plot run/snap_0000.hdf5", "give its folder");
}

TEST_F(Plot, OneStarDrawsWithoutComplaint) {
  scratch.write("one.txt", "1 0 0 0 1 0 0\n");
  succeed("run one.txt --until 2 -o run");
  EXPECT_EQ(tucana("plot run").err, "wrote run/plot.png\n");
}

TEST_F(Plot, LongLogIsThinnedButKeepsItsWorstErrorAndItsUnits) {
  std::string log =
      "time,energy_error,cluster_energy_error,core_radius,r01,r10,r25,r50,r75,r90,bound_mass,binaries,hard_"
      "binaries\n";
  for (int row = 0; row <= 5000; ++row) {
    log += std::to_string(row / 50.0) + (row == 1234 ? ",-1e-3,-1e-3" : ",1e-8,1e-8") +
           ",0.3,1,2,3,4,5,6,100,7,2\n";
  }
  const StarTable stars = make_cluster({.n = 100, .half_mass_radius = 1, .mass = 100});
  const Figure figure = run_figure(LogTable(scratch.write("log.csv", log)), stars, 0);
  const Panel& radii = figure.at(0).at(0);
  EXPECT_EQ(radii.x.unit, "Myr");
  EXPECT_EQ(radii.y.unit, "pc");
  EXPECT_EQ(radii.series.at(3).label, "50%");
  EXPECT_THAT(radii.series.at(3).y, testing::AllOf(testing::Each(4), testing::SizeIs(testing::Lt(310))));
  EXPECT_NEAR(radii.series.at(3).x.back(), 97.7792, 1e-4);
  EXPECT_EQ(std::ranges::max(figure.at(1).at(0).series.at(0).y), 1e-3);
}

}  // namespace
}  // namespace tucana::test
