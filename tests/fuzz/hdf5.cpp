// HDF5 layouts. The library writes the file, so its structure is always valid, and it is tucana's reading
// that is tried. With no choices it is a sound snapshot; each choice can bend a shape, type, value or link.

#include "io/hdf5.hpp"

#include <hdf5.h>

#include "round_trip.hpp"

namespace tucana::fuzz {
namespace {

using hdf5::Handle;
using Shape = std::vector<hsize_t>;

/// Failures of the library are ignored: they leave a part out.
class Builder {
 public:
  Builder(Choices& choices, hid_t root) : choices_(choices), root_(root), stars_(size()) {}

  void gadget() {
    const Handle header = group(root_, "Header");
    for (const char* name :
         {"Time", "NumFilesPerSnapshot", "UnitMass_in_g", "UnitLength_in_cm", "UnitVelocity_in_cm_per_s"}) {
      attribute(header, name, {});
    }
    for (const char* name :
         {"Redshift", "GravityConstantInternal", "ComovingIntegrationOn", "Unit time in cgs (U_t)",
          "Unit mass in cgs (U_M)", "Unit length in cgs (U_L)"}) {
      if (choices_.rarely()) attribute(header, name, {});
    }
    for (const char* name : {"MassTable", "NumPart_ThisFile"}) {
      if (choices_.rarely()) attribute(header, name, {6});
    }
    if (!choices_.rarely()) {
      const Handle run = group(root_, "Run");
      for (const char* name : {"FormatVersion", "Softening"}) attribute(run, name, {});
      attribute(run, "Units", {}, "Msun,pc,km/s");
      attribute(run, "Field", {}, "log:speed=1,core=1,flattening=1\nmw2014");
    }
    do {
      particle_group(group(root_, fmt::format("PartType{}", (4 + choices_.below(6)) % 6)));
    } while (choices_.rarely());
  }

  void amuse() {
    const bool second_version = choices_.below(2) == 0;
    if (second_version) group(root_, "AMUSE_INF");
    const Handle sets = group(root_, second_version ? "data" : "particles");
    const char* const system = choices_.one_of({"S.I.", "generic"});
    const auto base = [&](const char* name) {
      return fmt::format("system.get('{}').base('{}')", system, name);
    };
    for (std::size_t number = 1 + choices_.below(3); number > 0; --number) {
      const Handle set = group(sets, std::to_string(number));
      dataset(set, "keys", {stars_});
      attribute(set, "timestamp", {});
      attribute(set, "timestamp_unit", {}, base("time"));
      const Handle values = group(set, "attributes");
      const auto add = [&](const std::string& name, const std::string& unit) {
        attribute(dataset(values, name, {stars_}), "units", {}, fmt::format("({} * {})", number_or(1), unit));
      };
      add("mass", base("mass"));
      for (const char* name : {"x", "y", "z", "radius"}) add(name, base("length"));
      for (const char* name : {"vx", "vy", "vz"}) add(name, base("length") + " * " + base("time") + "**-1");
      while (choices_.rarely()) add(text(), base("time"));
    }
  }

 private:
  void particle_group(hid_t parent) {
    for (const char* name : {"Coordinates", "Velocities"}) dataset(parent, name, {stars_, 3});
    for (const char* name : {"Masses", "ParticleIDs", "Radii"}) dataset(parent, name, {stars_});
    while (choices_.below(2) == 1) {
      const Handle column = dataset(parent, text(), {stars_}, choices_.one_of({"", "a name"}));
      if (!choices_.rarely()) continue;
      attribute(column, "ColumnName", {}, "age");
      attribute(column, "ColumnIndex", {});
    }
  }

  hsize_t size() { return choices_.one_of<hsize_t>({2, 0, 1, 3, 999, 1001, 90'000'000, 1'000'000'000'000}); }
  double number_or(double sound) { return choices_.rarely() ? choices_.number() : sound; }
  std::string text() { return std::string(choices_.bytes(choices_.below(64))); }

  /// What is to be written under one name.
  struct Values {
    Shape shape;
    Handle space, type;
    std::string text;
  };

  Handle type_for(bool is_text) {
    if (!is_text) {
      return Handle(H5Tcopy(!choices_.rarely() ? H5T_IEEE_F64LE
                                               : choices_.one_of({H5T_IEEE_F32BE, H5T_NATIVE_LDOUBLE,
                                                                  H5T_STD_I8LE, H5T_STD_I64BE, H5T_STD_U64LE,
                                                                  H5T_STD_B8LE, H5T_STD_REF_OBJ})));
    }
    Handle type(H5Tcopy(H5T_C_S1));
    H5Tset_size(type, choices_.one_of<std::size_t>({H5T_VARIABLE, 1, 8, 200}));
    return type;
  }

  Values bend(Shape shape, std::string sound_text) {
    if (choices_.rarely()) shape.resize(choices_.below(4), 1);
    for (hsize_t& extent : shape) extent = choices_.rarely() ? size() : extent;
    Handle space(choices_.rarely() ? H5Screate(H5S_NULL)
                                   : H5Screate_simple(static_cast<int>(shape.size()), shape.data(), nullptr));
    Handle type = type_for(sound_text.empty() == choices_.rarely());
    if (choices_.rarely()) sound_text.insert(choices_.below(sound_text.size() + 1), text());
    if (choices_.rarely()) sound_text = text();
    return {shape, std::move(space), std::move(type), sound_text};
  }

  static bool is_small(const Values& values) {
    return static_cast<hsize_t>(H5Sget_simple_extent_npoints(values.space)) < 4000;
  }

  /// Large datasets stay unwritten.
  void fill(const Values& values, const auto& write) {
    if (!is_small(values)) return;
    const auto count = static_cast<std::size_t>(H5Sget_simple_extent_npoints(values.space));
    if (H5Tis_variable_str(values.type) > 0) {
      write(values.type, std::vector(count, values.text.c_str()).data());
    } else if (H5Tget_class(values.type) == H5T_STRING) {
      std::string padded = values.text;
      padded.resize(count * H5Tget_size(values.type));
      write(values.type, padded.data());
    } else {
      std::vector<double> numbers(count);
      for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<double>(i + 1);
      if (count > 0) numbers[0] = number_or(1);
      write(H5T_NATIVE_DOUBLE, numbers.data());
    }
  }

  void attribute(hid_t owner, const char* name, const Shape& shape, const std::string& sound_text = "") {
    const Values values = bend(shape, sound_text);
    if (choices_.rarely() || !is_small(values)) return;
    const Handle made(H5Acreate2(owner, name, values.type, values.space, H5P_DEFAULT, H5P_DEFAULT));
    fill(values, [&](hid_t type, const void* data) { H5Awrite(made, type, data); });
  }

  Handle dataset(hid_t parent, const std::string& name, const Shape& shape,
                 const std::string& sound_text = "") {
    if (choices_.rarely()) return stand_in(parent, name);
    const Values values = bend(shape, sound_text);
    const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    if (choices_.rarely() && !values.shape.empty()) {
      H5Pset_chunk(creation, static_cast<int>(values.shape.size()), Shape(values.shape.size(), 1).data());
      H5Pset_deflate(creation, 1);
    }
    Handle made(
        H5Dcreate2(parent, name.c_str(), values.type, values.space, H5P_DEFAULT, creation, H5P_DEFAULT));
    fill(values,
         [&](hid_t type, const void* data) { H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, data); });
    return made;
  }

  Handle group(hid_t parent, const std::string& name) {
    if (choices_.rarely()) return stand_in(parent, name);
    return Handle(H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  }

  /// A link within the file, an object of any kind, or nothing.
  Handle stand_in(hid_t parent, const std::string& name) {
    const char* const target =
        choices_.one_of({"/", "/Header", "Coordinates", "mass", "nowhere", name.c_str()});
    switch (choices_.below(5)) {
      case 0:
        H5Lcreate_soft(target, parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT);
        break;
      case 1:
        H5Tcommit2(parent, name.c_str(), type_for(false), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
        break;
      case 2:
        return group(parent, name);
      case 3:
        return dataset(parent, name, {stars_});
      default:
        break;
    }
    return Handle(-1);
  }

  Choices& choices_;
  hid_t root_;
  hsize_t stars_;
};

}  // namespace

void try_input(Choices choices) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const std::filesystem::path file = scratch() / "stars.hdf5";
  const std::size_t layout = choices.below(6);
  {
    const Handle root(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    require("the last file was closed", [&] { return root >= 0; });
    Builder builder(choices, root);
    layout % 2 == 0 ? builder.gadget() : builder.amuse();
  }
  const Input input = read_particles(file, {.units = choices.one_of({"", "nbody", "kg,m,m/s"})});
  require("the softening is a length",
          [&] { return input.softening >= 0 && std::isfinite(input.softening); });
  require_round_trip(input.stars, layout / 2);
}

}  // namespace tucana::fuzz
