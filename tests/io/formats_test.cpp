// The files in written/ come from astropy, pandas, h5py and AMUSE themselves: see written/write.py.

#include <hdf5.h>
#include <zlib.h>

#include <cmath>

#include "core/errors.hpp"
#include "io/hdf5.hpp"
#include "io/read.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace tucana {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using Reals = std::vector<double>;

const std::filesystem::path written = TUCANA_SOURCE_DIR "/tests/io/written";

Input read(std::string_view content, const ReadOptions& options = {}) {
  const test::Scratch scratch;
  return read_particles(scratch.write("stars", content), options);
}

void expect_near(Vec3 found, Vec3 expected, double tolerance = 1e-15) {
  EXPECT_LE(norm(found - expected), tolerance) << found.x << ' ' << found.y << ' ' << found.z;
}

void expect_the_two_stars(const StarTable& stars) {
  ASSERT_THAT(stars.mass, ElementsAre(0.5, 1.5));
  expect_near(stars.position[0], {1, 2, 3});
  expect_near(stars.position[1], {-1, 0, 0.25});
  EXPECT_THAT(stars.velocity, ElementsAre(Vec3{-4, 5, 6}, Vec3{0, 1, 0}));
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Formats, ReadsAstropysTablesColumnByColumn) {
  for (const auto& [name, format] :
       {std::pair("table.ecsv", "ecsv"), std::pair("commas.ecsv", "ecsv"), std::pair("table.ecsv.gz", "ecsv"),
        std::pair("table.ipac", "ipac"), std::pair("table.mrt", "mrt"), std::pair("table.fits", "fits"),
        std::pair("table.h5", "table")}) {
    SCOPED_TRACE(name);
    const Input input = read_particles(written / name);
    const StarTable& stars = input.stars;
    EXPECT_EQ(input.format, format);
    EXPECT_EQ(stars.units, Units::astronomical());
    expect_the_two_stars(stars);
    EXPECT_NEAR(stars.radius.at(1), 2 * 2.25461e-8, 1e-13);
    ASSERT_EQ(stars.extra.size(), 2);
    EXPECT_EQ(stars.extra[0], (Column{"name", std::vector<std::string>{"47 Tuc", "007"}}));
    EXPECT_THAT(stars.extra[1].name, testing::StartsWith("pm [mas"));
    EXPECT_THAT(std::get<Reals>(stars.extra[1].values), ElementsAre(1.5, testing::IsNan()));
    EXPECT_THAT(input.notes, testing::IsEmpty());
  }
}

TEST(Formats, ReadsWhatEachProgramWrites) {
  struct Case {
    const char *name, *units;
    double time = 0;
  };
  const double three_myr = 3 * 1.02271216505;
  const Case cases[] = {{"vectors.ecsv", "Msun,pc,km/s", three_myr},
                        {"vectors.h5", "Msun,pc,km/s", three_myr},
                        {"vectors.fits", "Msun,pc,km/s"},
                        {"datasets.h5", "Msun,pc,km/s"},
                        {"numbered.csv", ""},
                        {"indexed.csv", ""},
                        {"si.amuse.txt", "kg,m,m/s"},
                        {"si.amuse.csv", "kg,m,m/s"},
                        {"si.amuse-txt", "kg,m,m/s"},
                        {"named.amuse", "kg,m,m/s"},
                        {"nbody.amuse.txt", "nbody"},
                        {"nbody.amuse.csv", "nbody"},
                        {"nbody.amuse.amuse-txt", "nbody"},
                        {"nbody.amuse.dyn", "nbody"},
                        {"nbody.amuse.tsf", ""},
                        {"nbody.amuse.nemobin", ""},
                        {"nbody.amuse.gadget", ""}};
  for (const auto& [name, units, time] : cases) {
    SCOPED_TRACE(name);
    const Input input = read_particles(written / name);
    expect_the_two_stars(input.stars);
    EXPECT_EQ(input.units_from == Input::UnitsFrom::file ? input.stars.units.name() : "", units);
    EXPECT_NEAR(input.stars.time, time, 1e-9);
    EXPECT_THAT(input.stars.extra, testing::IsEmpty());
  }
}

TEST(Formats, AFileThatIsCutShortIsNeverReadAsFewerStars) {
  for (const auto& [name, cut] : {std::pair("table.ecsv.gz", 10), std::pair("table.fits", 2800),
                                  std::pair("nbody.amuse.dyn", 15), std::pair("nbody.amuse.nemobin", 20),
                                  std::pair("nbody.amuse.gadget", 10), std::pair("table.ipac", 9)}) {
    std::string content = test::contents(written / name);
    content.resize(content.size() - cut);
    EXPECT_THROW(read(content), InputError) << name;
  }
}

TEST(Formats, ChoosesAmongTablesAndSets) {
  const std::filesystem::path two = written / "two-tables.fits.gz";
  EXPECT_ERROR(InputError, read_particles(two), "the extensions 1 (LOG), 2 (STARS)");
  for (const char* format : {"fits:2", "fits:stars"})
    expect_the_two_stars(read_particles(two, {.format = format}).stars);
  expect_the_two_stars(read_particles(written / "table.h5", {.format = "table:run/stars"}).stars);

  EXPECT_THAT(read_particles(written / "named.amuse").notes,
              ElementsAre(HasSubstr("gas, stars, read only stars")));
  EXPECT_EQ(read_particles(written / "named.amuse", {.format = "amuse:gas"}).stars.units.name(), "2kg,m,m/s");
  EXPECT_ERROR(InputError, read_particles(written / "named.amuse", {.format = "amuse:dust"}), "choose one");
  EXPECT_ERROR(InputError, read_particles(written / "table.fits", {.format = "ecsv"}), "its layout is fits");
}

TEST(Formats, RenamedColumnsKeepTheirUnits) {
  for (const char* name : {"table.ecsv", "table.fits"}) {
    const StarTable stars =
        read_particles(written / name, {.columns = "skip,z,y,x,vx,vy,vz,skip,skip,m"}).stars;
    EXPECT_EQ(stars.units, Units::astronomical());
    expect_near(stars.position[0], {3, 2, 1});
    EXPECT_THROW(read_particles(written / name, {.columns = "m,x,y,z,vx,vy,vz"}), InputError);
  }
}

TEST(Formats, ReadsHdf5Version2OrNamesTheCure) {
  if (H5_VERS_MAJOR >= 2) {
    expect_the_two_stars(read_particles(written / "hdf5-2.amuse").stars);
  } else {
    EXPECT_ERROR(InputError, read_particles(written / "hdf5-2.amuse"), "Build tucana with HDF5 2, or copy");
  }
}

TEST(Formats, NamesWhatIsWrongInADescribedTable) {
  const auto expect_refusal = [](const char* name, std::string_view from, std::string_view to,
                                 const char* cause) {
    EXPECT_ERROR(InputError, read(replaced(test::contents(written / name), from, to)), cause);
  };
  expect_refusal("table.ecsv", "unit: kpc", "unit: furlong", "the unit of 'y [furlong]' is not known");
  expect_refusal("table.ecsv", "unit: kpc", "unit: deg", "'y [deg]' is not known as one of length");
  expect_refusal("table.ecsv", "{name: y,", "{name: [y,", "of its YAML header is not valid");
  expect_refusal("table.ecsv", "name x y z", "name y x z", "not those that its YAML header lists");
  expect_refusal("vectors.ecsv", "[1.0,2.0,3.0]", "[1.0,2.0]", "is not a list of 3 numbers");
  expect_refusal("table.ipac", "   -4.0", "-4.0   ", "lies outside the columns");
  expect_refusal("table.ipac", " 0.5", "null", "(mass [solMass]) is empty");
  expect_refusal("table.mrt", "solMass", "[solMass]", "'mass [log(solMass)]' is not known");
  expect_refusal("si.amuse-txt", "COL:3:", "COL:7:", "not AMUSE's description of column 3");
}

TEST(Formats, NamesOtherFormatsWithTheirConversion) {
  EXPECT_ERROR(InputError, read("PAR1\x15\0"s), "it is Parquet");
  EXPECT_ERROR(InputError, read("\x93NUMPY\x01\0"s), "numpy.load(\"");
  EXPECT_ERROR(InputError, read("PK\x03\x04\0xl/workbook.xml"s), "pandas.read_excel(");
  EXPECT_ERROR(InputError, read("<?xml version=\"1.0\"?>\n<VOTABLE>"), "Table.read(");
  EXPECT_ERROR(InputError, read("BZh91AY"), "bunzip2");
}

TEST(Formats, RefusesAGzippedFileThatUnpacksWithoutBound) {
  const test::Scratch scratch;
  const std::string blank_lines(1 << 20, '\n');
  gzFile file = gzopen((scratch / "piece").c_str(), "wb");
  gzwrite(file, blank_lines.data(), blank_lines.size());
  gzclose(file);
  const std::string piece = test::contents(scratch / "piece");
  std::string pieces;
  for (int k = 0; k < 300; ++k) pieces += piece;
  EXPECT_ERROR(InputError, read(pieces), "it unpacks to more than the limit");
}

TEST(Formats, PlacesStarlabsStarsRelativeToTheirParents) {
  const auto node = [](const std::string& dynamics, const std::string& inside = "") {
    return "(Particle\n(Dynamics\n" + dynamics + ")Dynamics\n" + inside + ")Particle\n";
  };
  const std::string pair =
      node("m = 0.5\nr = 1 1 3\nv = -4 4 6\n") + node("m = 1.5\nr = -1 -1 0.25\nv = 0 0 0\n");
  const std::string scales = "(Star\nmass_scale = 0.001\nsize_scale = 2.25461e-08\ntime_scale = -1\n)Star\n";
  const StarTable stars =
      read(node("system_time = 2\n", scales + node("r = 0 1 0\nv = 0 1 0\n", pair))).stars;
  expect_the_two_stars(stars);
  EXPECT_EQ(stars.time, 2);
  EXPECT_EQ(stars.units.gravitational_constant(), 1);
  EXPECT_NEAR(stars.units.si(Dimension::speed), 2073.87, 0.01);  // that of 1000 Msun and 1 pc
}

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string fortran_record(const std::string& content) {
  const std::string length = bytes_of(std::vector{static_cast<std::uint32_t>(content.size())});
  return length + content + length;
}

TEST(Nbody6, Conf3GivesTheStarsWithoutCentresOfMass) {
  using Floats = std::vector<float>;
  // The time, one pair, 2 pc, 100 Msun and, in twelfth place, 0.4637 km/s.
  Floats parameters{7, 1, 2, 100, 0, 0, 0, 0, 0, 0, 0, 0.4637F};
  parameters.resize(20);
  const std::string three_zeros = bytes_of(Floats(3));
  const std::string file =
      fortran_record(bytes_of(std::vector{3, 1, 1, 20})) +
      fortran_record(bytes_of(parameters) + bytes_of(Floats{0.5, 1.5, 2}) + three_zeros + three_zeros +
                     bytes_of(Floats{1, 2, 3, -1, 0, 0.25, -0.5, 0.5, 0.9375}) +
                     bytes_of(Floats{-4, 5, 6, 0, 1, 0, -1, 2, 1.5}) + three_zeros +
                     bytes_of(std::vector{9, 4, 19}));
  const StarTable stars = read(file).stars;
  expect_the_two_stars(stars);
  EXPECT_THAT(stars.id, ElementsAre(9, 4));
  EXPECT_EQ(stars.time, 7);
  EXPECT_EQ(stars.units.name(), "100Msun,2pc,0.4637km/s,G=1");
  EXPECT_DOUBLE_EQ(read(file, {.units = "Msun,pc,km/s"}).stars.mass[0], 50);
  EXPECT_ERROR(InputError, read(file.substr(0, file.size() - 1)), "cut short");
}

/// Writes arrays of one entry each.
void write_arrays(const hdf5::Object& group, std::initializer_list<std::pair<std::string, Reals>> arrays) {
  for (const auto& [name, values] : arrays) {
    for (std::size_t k = 0; k < values.size(); ++k)
      group.write(values.size() == 1 ? name : fmt::format("{}{}", name, k + 1), Reals{values[k]});
  }
}

TEST(Nbody6, H5partResolvesBinariesAndTriplesInEitherVersion) {
  const test::Scratch scratch;
  const double au_per_pc = 206264.80624709636;
  const auto expect_stars = [&](const StarTable& stars) {
    EXPECT_THAT(stars.id, ElementsAre(1, 2, 3, 4, 5, 6));
    EXPECT_EQ(stars.units, Units::astronomical());
    expect_the_two_stars(select(stars, std::vector<std::size_t>{0, 1}));
    // The triple has its inner pair at (9, 0, 0), and its third star at (12, 0, 0).
    expect_near(stars.position[3], {9, 0.5, 0}, 1e-14);
    expect_near(stars.position[5], {12, 0, 0}, 1e-14);
    expect_near(stars.velocity[4], {0, 1, -1});
  };

  hdf5::write_file(scratch / "beijing", [&](const hdf5::Object& root) {
    root.create_group("Step#9");
    const hdf5::Object step = root.create_group("Step#10");
    step.set_attribute("Time", 2.0);
    Reals scalars{2, 1, 1, 100, 6, 1.5};
    scalars.resize(70);
    step.write("000 Scalars", scalars);
    write_arrays(step, {{"001 X", {7, 7, 7}}, {"004 V", {0, 0, 0}}, {"023 M", {1}}, {"032 Name", {3}}});
    write_arrays(step, {{"101 Bin cm X", {-0.5, 0.5, 0.9375}},
                        {"104 Bin cm V", {-1, 2, 1.5}},
                        {"123 Bin M1*", {0.5}},
                        {"124 Bin M2*", {1.5}},
                        {"125 Bin rel X", {2, 2, 2.75}},
                        {"128 Bin rel V", {-4, 4, 6}},
                        {"154 Bin A[au]", {4 * au_per_pc}},
                        {"161 Bin Name", {1, 2}}});
    write_arrays(step, {{"201 Mer XC", {10, 0, 0}},
                        {"204 Mer VC", {0, 0, 0}},
                        {"207 Mer M", {1, 1, 1}},
                        {"210 Mer XR0", {0, 1, 0}},
                        {"213 Mer VR0", {0, 0, 2}},
                        {"216 Mer XR1", {-3, 0, 0}},
                        {"219 Mer VR1", {0, 3, 0}},
                        {"241 Mer A1[au]", {3 * au_per_pc}},
                        {"248 Mer NAM", {4, 5, 6}}});
  });
  const StarTable beijing = read_particles(scratch / "beijing").stars;
  expect_stars(beijing);
  EXPECT_NEAR(beijing.time, 3 * 1.0227122, 1e-6);

  hdf5::write_file(scratch / "older", [&](const hdf5::Object& root) {
    const hdf5::Object step = root.create_group("Step#0");
    step.set_attribute("Time", 0.0);
    write_arrays(step, {{"X", {7, 7, 7}}, {"V", {0, 0, 0}}, {"M", {1}}, {"NAM", {3}}});
    // The pair is a wide one, so its y velocity of 2 is written wrongly, as the code does it.
    write_arrays(step.create_group("Binaries"), {{"XC", {-0.5, 0.5, 0.9375}},
                                                 {"KWC", {-1}},
                                                 {"VC", {-1, 1.25, 1.5}},
                                                 {"M", {0.5, 1.5}},
                                                 {"XR", {2 * au_per_pc, 2 * au_per_pc, 2.75 * au_per_pc}},
                                                 {"VR", {-4, 4, 6}},
                                                 {"A", {4 * au_per_pc}},
                                                 {"NAM", {1, 2}}});
    write_arrays(step.create_group("Mergers"), {{"XC", {10, 0, 0}},
                                                {"VC", {0, 0, 0}},
                                                {"M", {1, 1, 1}},
                                                {"XR0", {0, au_per_pc, 0}},
                                                {"VR0", {0, 0, 2}},
                                                {"XR1", {-3 * au_per_pc, 0, 0}},
                                                {"VR1", {0, 3, 0}},
                                                {"A1", {3 * au_per_pc}},
                                                {"NAM", {4, 5, 6}}});
  });
  expect_stars(read_particles(scratch / "older").stars);
}

}  // namespace
}  // namespace tucana
