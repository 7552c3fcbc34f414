#include "io/hdf5.hpp"

#include <hdf5.h>

#include <chrono>
#include <thread>

#include "core/errors.hpp"
#include "io/atomic_file.hpp"
#include "io/particle_group.hpp"
#include "io/read.hpp"
#include "io/snapshot.hpp"
#include "support/errors.hpp"
#include "support/scratch.hpp"

namespace tucana {
namespace {

using hdf5::Handle;
using hdf5::Object;
using testing::ElementsAre;
using testing::HasSubstr;
using Reals = std::vector<double>;
using Keys = std::vector<std::uint64_t>;

class Hdf5 : public testing::Test {
 protected:
  Hdf5() {
    stars.add(1, {-1, 2, 3}, {4, 5, 6});
    stars.add(2, {5000, 0, 0}, {0, 1, 0});
    stars.id = {9, 4};
    stars.radius = {0.1, 0.2};
    stars.extra = {{"name", std::vector<std::string>{"nine", "four"}}, {"age", Reals{9, 4}}};
  }

  Input read(const std::function<void(const Object&)>& fill, const ReadOptions& options = {}) const {
    hdf5::write_file(file, fill);
    return read_particles(file, options);
  }

  /// Writes a snapshot, and lets `replace` put something else in the place of one of its datasets.
  void replace_dataset(const std::string& name,
                       const std::function<void(hid_t, const char*)>& replace) const {
    write_snapshot(file, stars);
    const Handle opened(H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
    const std::string path = "/PartType4/" + name;
    ASSERT_GE(H5Ldelete(opened, path.c_str(), H5P_DEFAULT), 0);
    replace(opened, path.c_str());
  }

  test::Scratch scratch;
  std::filesystem::path file = scratch / "stars.hdf5";
  StarTable stars{2.5, Units::astronomical()};
};

TEST_F(Hdf5, SnapshotHasTheLayoutThatYtAndPynbodyNeed) {
  write_snapshot(file, stars, Reals{-9, -4}, {{"eta", 0.5}, {"integrator", std::string("hermite6")}});
  const Object root = hdf5::open_file(file);
  EXPECT_THAT(root.members(), ElementsAre("Config", "Header", "PartType4", "Run", "Units"));
  EXPECT_EQ(root.open("Config").attribute<std::int32_t>("AMR"), 1);
  EXPECT_EQ(root.open("Units").attribute<double>("UnitVelocity_in_cm_per_s"), 1e5);

  const Object header = root.open("Header");
  EXPECT_THAT(header.attribute_list<std::uint32_t>("NumPart_Total"), ElementsAre(0, 0, 0, 0, 2, 0));
  EXPECT_EQ(header.attribute<double>("BoxSize"), 20000);
  EXPECT_NEAR(header.attribute<double>("Time_GYR"), 2.5 * 0.9777922e-3, 1e-9);
  EXPECT_DOUBLE_EQ(header.attribute<double>("UnitLength_in_cm"), 3.0856775814913673e18);

  const Object run = root.open("Run");
  EXPECT_EQ(run.attribute<std::string>("Units"), "Msun,pc,km/s");
  EXPECT_EQ(run.attribute<std::string>("integrator"), "hermite6");

  const Object group = root.open("PartType4");
  EXPECT_THAT(group.open("ParticleIDs").read<std::uint64_t>(), ElementsAre(4, 9));
  EXPECT_THAT(group.open("Coordinates").shape(), ElementsAre(2, 3));
  EXPECT_THAT(group.open("Coordinates").read<double>(), ElementsAre(5000, 0, 0, -1, 2, 3));
  EXPECT_THAT(group.open("Potential").read<double>(), ElementsAre(-4, -9));
  EXPECT_THAT(group.open("Radii").read<double>(), ElementsAre(0.2, 0.1));
  EXPECT_THAT(group.open("name").read<std::string>(), ElementsAre("four", "nine"));
}

TEST_F(Hdf5, AFreshPotentialReplacesTheOneThatWasRead) {
  write_snapshot(file, stars, Reals{-9, -4});
  write_snapshot(file, read_particles(file).stars, Reals{-1, -2});
  const StarTable again = read_particles(file).stars;
  ASSERT_EQ(again.extra.size(), 3);
  EXPECT_EQ(again.extra.back(), (Column{"Potential", Reals{-1, -2}}));
}

TEST_F(Hdf5, EqualSnapshotsHaveEqualBytesAtAnyTimeOnAnyThread) {
  write_snapshot(file, stars);
  std::thread([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1100));  // HDF5's time stamps count seconds
    write_snapshot(scratch / "later.hdf5", stars);
  }).join();
  EXPECT_TRUE(test::contents(file) == test::contents(scratch / "later.hdf5"));
  EXPECT_EQ(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE | H5F_OBJ_GROUP | H5F_OBJ_DATASET | H5F_OBJ_ATTR), 0);
}

TEST_F(Hdf5, AnUnfinishedFileLeavesTheOldOneAndNoDebris) {
  write_atomically(file, "old");
  {
    AtomicFile unfinished(file);
    unfinished.write("new");
    for (const auto& entry : std::filesystem::directory_iterator(scratch.path())) {
      EXPECT_EQ(is_unfinished_file(entry.path()), entry.path() != file);
    }
  }
  EXPECT_EQ(test::contents(file), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch.path()), {}), 1);
}

/// One star in each of the given types; that of type 1 has its mass in the header.
Object fill_gadget(const Object& root, std::initializer_list<int> types) {
  Object header = root.create_group("Header");
  header.set_attribute("Time", 1.5);
  header.set_attribute_list("MassTable", Reals{0, 7, 0});
  for (const int type : types) {
    const Object group = root.create_group("PartType" + std::to_string(type));
    const Reals vector{1.0 * type, 2, 3};
    group.write("Coordinates", std::span(vector), 3);
    group.write("Velocities", std::span(vector), 3);
    group.write("Acceleration", std::span(vector), 3);
    group.write("ParticleIDs", std::vector{10 - type});
    if (type != 1) group.write("Masses", Reals{3});
    if (type != 1) group.write("Age", Reals{3});
  }
  return header;
}

TEST_F(Hdf5, JoinsGadgetsTypesAndHonoursItsG) {
  const Input input = read([](const Object& root) {
    fill_gadget(root, {1, 2});
    const Object parameters = root.create_group("Parameters");
    parameters.set_attribute("UnitMass_in_g", 1.989e43);
    parameters.set_attribute("UnitLength_in_cm", 3.0856775814913673e21);
    parameters.set_attribute("UnitVelocity_in_cm_per_s", 1e5);
    parameters.set_attribute("GravityConstantInternal", 43007.1);
  });
  EXPECT_EQ(input.format, "gadget");
  EXPECT_EQ(input.stars.units.name(), "1.989e+40kg,kpc,km/s,G=43007.1");
  EXPECT_EQ(input.stars.time, 1.5);
  EXPECT_THAT(input.stars.mass, ElementsAre(7, 3));
  EXPECT_THAT(input.stars.id, ElementsAre(9, 8));
  EXPECT_EQ(input.stars.extra.front(), (Column{"Acceleration_1", Reals{1, 2}}));
  EXPECT_THAT(input.notes, ElementsAre(HasSubstr("Age")));
}

TEST_F(Hdf5, ReadsSwiftsUnitsAndAssumesNbodyWithoutAny) {
  const Input swift = read([](const Object& root) {
    fill_gadget(root, {4});
    const Object units = root.create_group("Units");
    units.set_attribute_list("Unit mass in cgs (U_M)", Reals{1000});
    units.set_attribute_list("Unit length in cgs (U_L)", Reals{1e5});
    units.set_attribute_list("Unit time in cgs (U_t)", Reals{1000});
  });
  EXPECT_EQ(swift.stars.units.name(), "kg,km,m/s");
  EXPECT_EQ(read([](const Object& root) { fill_gadget(root, {4}); }).units_from,
            Input::UnitsFrom::assumption);
}

TEST_F(Hdf5, HonoursTheGOfGizmoAndSwift) {
  const Input gizmo = read([](const Object& root) {
    const Object header = fill_gadget(root, {4});
    header.set_attribute("UnitMass_In_CGS", 1.989e43);
    header.set_attribute("UnitLength_In_CGS", 3.0856775814913673e21);
    header.set_attribute("UnitVelocity_In_CGS", 1e5);
    header.set_attribute("Gravitational_Constant_In_Code_Inits", 43007.1);
  });
  EXPECT_EQ(gizmo.stars.units.name(), "1.989e+40kg,kpc,km/s,G=43007.1");

  // The code computed in metres, and wrote kilometres.
  const Input swift = read([](const Object& root) {
    fill_gadget(root, {4});
    for (const auto& [name, length] : {std::pair("Units", 1e5), std::pair("InternalCodeUnits", 100.)}) {
      const Object units = root.create_group(name);
      units.set_attribute("Unit mass in cgs (U_M)", 1000.);
      units.set_attribute("Unit length in cgs (U_L)", length);
      units.set_attribute("Unit time in cgs (U_t)", 1.);
    }
    root.create_group("PhysicalConstants").create_group("InternalUnits").set_attribute("newton_G", 2.);
  });
  EXPECT_DOUBLE_EQ(swift.stars.units.gravitational_constant(), 2e-9);
}

TEST_F(Hdf5, PassesOnTheOptionsThatASnapshotRecords) {
  write_snapshot(file, stars, {},
                 {{"Softening", 0.5}, {physics_attribute, std::string("pn=1,2\nfield=a:b=1\nfield=c\n")}});
  EXPECT_THAT(read_particles(file).recorded_options,
              ElementsAre(testing::Pair("field", "a:b=1\nc"), testing::Pair("pn", "1,2"),
                          testing::Pair("softening", "0.5")));
}

TEST_F(Hdf5, RefusesWhatItCannotSimulate) {
  const auto with = [&](const char* attribute, const Reals& values) {
    read([&](const Object& root) { fill_gadget(root, {1}).set_attribute_list(attribute, values); });
  };
  EXPECT_ERROR(InputError, with("Redshift", {3}), "comoving");
  EXPECT_ERROR(InputError, with("NumFilesPerSnapshot", {4}), "one of 4 files");
  EXPECT_ERROR(InputError, with("NumPart_ThisFile", {0, 1e12}), "the header says 1000000000000");
  EXPECT_ERROR(InputError, with("UnitMass_in_g", {1}), "not all positive");
  EXPECT_ERROR(InputError, read([](const Object& root) { fill_gadget(root, {0, 1}); }), "gas");
  EXPECT_ERROR(InputError, read([](const Object&) {}), "neither /Header nor AMUSE");
  const auto from_the_future = [](const Object& root) {
    fill_gadget(root, {4});
    root.create_group("Run").set_attribute("FormatVersion", 2);
  };
  EXPECT_ERROR(InputError, read(from_the_future), "newer tucana");

  write_snapshot(file, stars, {}, {{"Softening", -1.0}});
  EXPECT_ERROR(InputError, read_particles(file), "/Run: its Softening, -1, is not a length");

  stars.velocity[0].y = std::nan("");
  write_snapshot(file, stars);
  EXPECT_ERROR(InputError, read_particles(file), "row 2: the velocity is not finite");
  std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
  EXPECT_ERROR(InputError, read_particles(file), "stars.hdf5: damaged");
}

/// Two stars of 1 and 2 mass units, with y in metres and the other lengths in kilometres.
void add_amuse_set(const Object& container, int number, const Keys& keys,
                   const std::string& system = "S.I.") {
  const auto base = [&](const char* name) {
    return fmt::format("system.get('{}').base('{}')", system, name);
  };
  const Object set = container.create_group(fmt::format("{:010}", number));
  set.write("keys", keys);
  set.set_attribute("timestamp", number);
  set.set_attribute("timestamp_unit", "(60.0 * " + base("time") + ")");
  const Object attributes = set.create_group("attributes");
  const auto add = [&](const char* name, const Reals& values, const std::string& unit) {
    attributes.write(name, values).set_attribute("units", unit);
  };
  const std::string km = "(1000.0 * " + base("length") + ")";
  add("mass", {1, 2}, "(1.98892e+30 * " + base("mass") + ")");
  add("y", {500, 0}, base("length"));
  add("radius", {0, 0}, km);
  add("age", {1, 2}, base("time"));
  for (const char* name : {"x", "z"}) add(name, {3, 4}, km);
  for (const char* name : {"vx", "vy", "vz"}) add(name, {5, 6}, "(" + km + " * (" + base("time") + "**-1))");
}

TEST_F(Hdf5, ReadsAmusesLastFrameInItsOwnUnits) {
  const Input input = read([](const Object& root) {
    root.create_group("AMUSE_INF");
    const Object data = root.create_group("data");
    for (const int number : {1, 2}) add_amuse_set(data, number, {UINT64_MAX, 3});
  });
  EXPECT_EQ(input.stars.units.name(), "1.98892e+30kg,km,km/s");
  EXPECT_EQ(input.stars.time, 120);
  EXPECT_THAT(input.stars.id, ElementsAre(UINT64_MAX, 3));
  EXPECT_THAT(input.stars.mass, ElementsAre(1, 2));
  EXPECT_EQ(input.stars.position[0], (Vec3{3, 0.5, 3}));
  EXPECT_TRUE(input.stars.radius.empty());
  EXPECT_THAT(input.stars.extra, ElementsAre(Column{"age [s]", Reals{1, 2}}));
  EXPECT_THAT(input.notes, ElementsAre(HasSubstr("last of its 2 frames")));
}

TEST_F(Hdf5, AsksWhichOfAmusesSetsIsMeant) {
  const auto fill = [](const Object& root) {
    const Object particles = root.create_group("particles");
    add_amuse_set(particles, 1, {1, 2}, "generic");
    add_amuse_set(particles, 2, {3, 4}, "generic");
  };
  EXPECT_ERROR(InputError, read(fill), "--format amuse:2");
  EXPECT_ERROR(InputError, read(fill, {.format = "amuse:3"}), "no set 3");
  const StarTable first = read(fill, {.format = "amuse:1"}).stars;
  EXPECT_TRUE(first.units.is_nbody());
  EXPECT_THAT(first.id, ElementsAre(1, 2));
  EXPECT_EQ(first.position[0], (Vec3{3000, 500, 3000}));
}

Handle create_dataset(hid_t file, const char* path, hid_t space, hid_t creation,
                      hid_t type = H5T_NATIVE_DOUBLE) {
  Handle dataset(H5Dcreate2(file, path, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  EXPECT_GE(dataset, 0);
  return dataset;
}

Handle list_of(hsize_t rows) {
  const hsize_t unlimited = H5S_UNLIMITED;
  return Handle(H5Screate_simple(1, &rows, &unlimited));
}

Handle in_chunks_of(hsize_t rows) {
  Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_chunk(creation, 1, &rows);
  return creation;
}

TEST_F(Hdf5, NeverReadsAnotherFile) {
  const std::filesystem::path other = scratch / "other.hdf5";
  write_snapshot(other, stars);
  const hsize_t two = 2;
  const Handle space(H5Screate_simple(1, &two, nullptr));
  const auto link = [&](hid_t opened, const char* path) {
    H5Lcreate_external(other.c_str(), "/PartType4/Masses", opened, path, H5P_DEFAULT, H5P_DEFAULT);
  };
  const std::function<void(hid_t, const char*)> ways[] = {
      link,
      [&](hid_t opened, const char* path) {
        link(opened, "/detour");
        H5Lcreate_soft("/detour", opened, path, H5P_DEFAULT, H5P_DEFAULT);
      },
      [&](hid_t opened, const char* path) {
        const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_external(creation, other.c_str(), 0, two * sizeof(double));
        create_dataset(opened, path, space, creation);
      },
      [&](hid_t opened, const char* path) {
        const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
        H5Pset_virtual(creation, space, other.c_str(), "/PartType4/Masses", space);
        create_dataset(opened, path, space, creation);
      }};
  for (const auto& way : ways) {
    for (const char* name : {"Masses", "age"}) {
      replace_dataset(name, way);
      EXPECT_ERROR(InputError, read_particles(file), "refers to another file");
    }
  }
}

TEST_F(Hdf5, RefusesDatasetsThatOnlyClaimToBeHuge) {
  const auto claim = [&](hsize_t rows) {
    replace_dataset("Coordinates", [&](hid_t opened, const char* path) {
      const hsize_t extent[] = {rows, 3};
      create_dataset(opened, path, Handle(H5Screate_simple(2, extent, nullptr)), H5P_DEFAULT);
    });
    std::vector<std::string> left_out;
    read_particle_group(hdf5::open_file(file).open("PartType4"), {}, left_out);
  };
  EXPECT_ERROR(InputError, claim(1'000'000'000'000), "the limit is 100000000");
  EXPECT_ERROR(InputError, claim(90'000'000), "far more than the file holds");
}

TEST_F(Hdf5, LimitsTheMemoryOfAWholeFile) {
  const auto read_times = [&](int times) {
    const Object dataset = hdf5::open_file(file).open("PartType4").open("age");
    while (times-- > 0)
      dataset.kind() == hdf5::Kind::text ? void(dataset.read<std::string>()) : void(dataset.read<double>());
  };
  const auto claim = [&](hsize_t rows, hid_t creation, hid_t type = H5T_NATIVE_DOUBLE) {
    replace_dataset("age", [&](hid_t opened, const char* path) {
      create_dataset(opened, path, list_of(rows), creation, type);
    });
  };
  const std::string refusal = "/PartType4/age: it claims far more than the file holds";

  claim(1'000'000, in_chunks_of(1000));
  read_times(2);
  EXPECT_ERROR(InputError, read_times(1000), refusal);  // as for a thousand links to it
  claim(1'000'000, in_chunks_of(1));
  EXPECT_ERROR(InputError, read_times(1), refusal);
  claim(2, in_chunks_of(500'000'000));
  EXPECT_ERROR(InputError, read_times(1), refusal);

  const Handle text(H5Tcopy(H5T_C_S1));
  claim(50'000'000, in_chunks_of(1'000'000), text);
  EXPECT_ERROR(InputError, read_times(1), refusal);

  // Every row that is not stored is a copy of the fill value.
  H5Tset_size(text, H5T_VARIABLE);
  const std::string filler(100'000, 'x');
  const char* const pointer = filler.c_str();
  const Handle filled = in_chunks_of(1000);
  H5Pset_fill_value(filled, text, &pointer);
  claim(100'000, filled, text);
  EXPECT_ERROR(InputError, read_times(1), refusal);
}

TEST_F(Hdf5, ReadsGzipButLoadsNoPlugin) {
  const auto compress_with = [&](H5Z_filter_t filter) {
    replace_dataset("Masses", [&](hid_t opened, const char* path) {
      const Handle creation = in_chunks_of(1);
      const unsigned level = 6;
      H5Pset_filter(creation, filter, H5Z_FLAG_OPTIONAL, 1, &level);
      const Handle dataset = create_dataset(opened, path, list_of(2), creation);
      H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, Reals{7, 8}.data());
    });
  };
  const auto plugins_are_on = [] {
    unsigned kinds = 0;
    H5PLget_loading_state(&kinds);
    return kinds != 0;
  };
  compress_with(H5Z_FILTER_DEFLATE);
  EXPECT_THAT(read_particles(file).stars.mass, ElementsAre(7, 8));
  constexpr H5Z_filter_t lzf = 32000;
  compress_with(lzf);
  EXPECT_ERROR(InputError, read_particles(file), "Masses: it is compressed with filter 32000");

  EXPECT_TRUE(plugins_are_on());  // for a program that has tucana as a library
  const Object root = hdf5::open_file(file);
  EXPECT_FALSE(plugins_are_on());
}

}  // namespace
}  // namespace tucana
