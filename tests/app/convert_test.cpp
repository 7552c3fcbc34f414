#include <gmock/gmock.h>

#include "support/program.hpp"

namespace tucana::test {
namespace {

using testing::HasSubstr;

class Convert : public testing::Test {
 protected:
  Convert() { scratch.write("in.csv", table); }

  Outcome convert(std::vector<std::string> arguments, std::optional<std::uint64_t> max_file_size = {}) const {
    arguments.insert(arguments.begin(), "convert");
    return run_tucana(arguments, {.folder = scratch.path(), .max_file_size = max_file_size});
  }

  const std::string table =
      "id,m [Msun],x [pc],y [pc],z [pc],vx [km/s],vy [km/s],vz [km/s],t,name,source\n"
      "4,0.30000000000000004,1e-300,2,3,4,5,6,2.5,\"Castor, A\",5853498713190525697\n"
      "18446744073709551615,2,0,0,0,0,0,-0,2.5,'=1+1,-3\n";
  Scratch scratch;
};

TEST_F(Convert, LosesNothingThroughEveryFormat) {
  ASSERT_EQ(convert({"in.csv", "a.hdf5"}).status, 0);
  ASSERT_EQ(convert({"a.hdf5", "b.txt"}).status, 0);
  ASSERT_EQ(convert({"b.txt", "c.csv"}).status, 0);
  EXPECT_EQ(contents(scratch / "c.csv"), table);
}

TEST_F(Convert, SortsASnapshotByEveryDigitOfTheIds) {
  scratch.write(
      "ids.txt",
      "id m x y z vx vy vz\n5853498713190525698 1 1 0 0 0 0 0\n5853498713190525697 1 2 0 0 0 0 0\n");
  ASSERT_EQ(convert({"ids.txt", "a.hdf5"}).status, 0);
  ASSERT_EQ(convert({"a.hdf5", "b.csv"}).status, 0);
  EXPECT_THAT(contents(scratch / "b.csv"), HasSubstr("697,1,2,0,0,0,0,0\n5853498713190525698,1,1,"));
}

TEST_F(Convert, ReplacesAFileOnlyWhenAskedAndNeverItsInput) {
  scratch.write("out.txt", "precious");
  const Outcome refused = convert({"in.csv", "out.txt"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("--overwrite"));
  EXPECT_EQ(contents(scratch / "out.txt"), "precious");
  EXPECT_EQ(convert({"in.csv", "out.txt", "--overwrite"}).status, 0);
  EXPECT_THAT(contents(scratch / "out.txt"), HasSubstr("Castor"));

  std::filesystem::create_symlink("in.csv", scratch / "alias.csv");
  EXPECT_EQ(convert({"in.csv", "./in.csv", "--overwrite"}).status, 2);
  EXPECT_EQ(convert({"alias.csv", "in.csv", "--overwrite"}).status, 2);
  EXPECT_EQ(contents(scratch / "in.csv"), table);
}

TEST_F(Convert, RefusesAnUnknownExtensionOrFolder) {
  EXPECT_THAT(convert({"in.csv", "out.xlsx"}).err, HasSubstr(".txt, .csv or .hdf5"));
  EXPECT_THAT(convert({"in.csv", "absent/out.txt"}).err, HasSubstr("no folder absent"));
}

TEST_F(Convert, AFullDiskLeavesTheOldFileAndNoDebris) {
  scratch.write("out.hdf5", "precious");
  const Outcome outcome = convert({"in.csv", "out.hdf5", "--overwrite"}, 1000);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write out.hdf5"));
  EXPECT_EQ(contents(scratch / "out.hdf5"), "precious");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 2);
}

}  // namespace
}  // namespace tucana::test
