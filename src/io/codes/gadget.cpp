// HDF5 in the style of Gadget, which Arepo, GIZMO, SWIFT and tucana share.

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/particle_group.hpp"
#include "io/readers.hpp"
#include "io/snapshot.hpp"

namespace tucana {
namespace {

std::optional<double> find_attribute(const hdf5::Object& parent, const char* group, const std::string& name) {
  if (!parent.has(group) || !parent.open(group).has_attribute(name)) return {};
  return parent.open(group).attribute<double>(name);
}

/// A setting under any of its names, from the first of the groups where the codes of this family keep theirs.
std::optional<double> find_setting(const hdf5::Object& root, std::initializer_list<const char*> names) {
  for (const char* group : {"Parameters", "Units", "Header", "Cosmology"}) {
    for (const char* name : names) {
      if (const auto value = find_attribute(root, group, name)) return value;
    }
  }
  return {};
}

GadgetTraits traits_of(const hdf5::Object& root) {
  const auto comoving = find_setting(root, {"ComovingIntegrationOn", "Cosmological run"});
  return {find_setting(root, {"NumFilesPerSnapshot"}).value_or(1),
          comoving.value_or(find_setting(root, {"Redshift"}).value_or(0)) != 0};
}

constexpr const char* swift_mass = "Unit mass in cgs (U_M)";
constexpr const char* swift_length = "Unit length in cgs (U_L)";
constexpr const char* swift_time = "Unit time in cgs (U_t)";

/// SWIFT gives G in the units that it computes in, which may differ from those of the snapshot. 0 if it gives
/// none.
double swift_g(const hdf5::Object& root) {
  if (!root.has("PhysicalConstants")) return 0;
  const double g = find_attribute(root.open("PhysicalConstants"), "InternalUnits", "newton_G").value_or(0);
  const auto ratio = [&](const char* unit) {
    const auto internal = find_attribute(root, "InternalCodeUnits", unit);
    const auto written = find_attribute(root, "Units", unit);
    return internal && written ? *internal / *written : 1;
  };
  return g * std::pow(ratio(swift_length), 3) / (ratio(swift_mass) * std::pow(ratio(swift_time), 2));
}

/// The names are Gadget's and Arepo's, then GIZMO's, then SWIFT's. GIZMO does spell "Inits" so.
std::optional<Units> stated_units(const hdf5::Object& root) {
  const auto grams = find_setting(root, {"UnitMass_in_g", "UnitMass_In_CGS", swift_mass});
  const auto centimetres = find_setting(root, {"UnitLength_in_cm", "UnitLength_In_CGS", swift_length});
  auto centimetres_per_second = find_setting(root, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  if (const auto seconds = find_setting(root, {swift_time}))
    centimetres_per_second = centimetres.value_or(0) / *seconds;
  const double g = find_setting(root, {"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"})
                       .value_or(swift_g(root));
  if (g == 1) return Units();
  if (!grams && !centimetres && !centimetres_per_second && g == 0) return {};
  for (const auto& size : {grams, centimetres, centimetres_per_second}) {
    if (!std::isnormal(size.value_or(0)) || size < 0)
      root.fail("its units of mass, length and speed are not all positive numbers");
  }
  return Units(unit_of_size(grams.value_or(0) / 1000, Dimension::mass),
               unit_of_size(centimetres.value_or(0) / 100, Dimension::length),
               unit_of_size(centimetres_per_second.value_or(0) / 100, Dimension::speed),
               g != 0 ? std::optional(g) : std::nullopt);
}

std::optional<Units> snapshot_units(const hdf5::Object& run) {
  const auto version = run.attribute<std::int32_t>("FormatVersion");
  if (version > snapshot_format_version)
    run.fail(fmt::format("format version {} needs a newer tucana", version));
  if (run.has_attribute(units_assumed_attribute)) return {};
  const auto name = run.attribute<std::string>("Units");
  try {
    return Units::parse(name);
  } catch (const InputError& error) {
    run.fail(error.what());
  }
}

/// Released snapshots have only `Softening` and `Field`. Where `Physics` names the same option, it decides.
void read_recorded_physics(Input& input, const hdf5::Object& run) {
  std::map<std::string, std::string>& options = input.recorded_options;
  if (run.has_attribute(physics_attribute)) {
    const auto lines = run.attribute<std::string>(physics_attribute);
    for (const std::string_view line : split(lines, '\n')) {
      if (line.empty()) continue;
      const std::size_t mark = line.find('=');
      if (mark == std::string_view::npos) run.fail("its Physics is not made of lines like name=value");
      const auto [option, is_new] = options.try_emplace(std::string(line.substr(0, mark)));
      option->second.append(is_new ? "" : "\n").append(line.substr(mark + 1));
    }
  }
  if (run.has_attribute("Softening")) {
    input.softening = run.attribute<double>("Softening");
    if (!std::isfinite(input.softening) || input.softening < 0)
      run.fail(fmt::format("its Softening, {}, is not a length", input.softening));
    if (input.softening > 0) options.try_emplace("softening", fmt::format("{}", input.softening));
  }
  if (!run.has_attribute("Field")) return;
  const auto field = run.attribute<std::string>("Field");
  options.try_emplace("field", field);
  try {
    input.field = Field::parse(field, input.stars.units);
  } catch (const InputError& error) {
    run.fail(fmt::format("Field: {}", error.what()));
  }
}

template <class T>
void append(std::vector<T>& list, const std::vector<T>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// Only what every star has is kept.
void join(StarTable& stars, const StarTable& more, std::vector<std::string>& left_out) {
  append(stars.id, more.id);
  append(stars.mass, more.mass);
  append(stars.position, more.position);
  append(stars.velocity, more.velocity);
  append(stars.radius, more.radius);
  for (const Column& column : more.extra) {
    const auto same = std::ranges::find(stars.extra, column.name, &Column::name);
    if (same == stars.extra.end() || same->values.index() != column.values.index()) {
      left_out.push_back(column.name);
      continue;
    }
    std::visit([&]<class List>(List& list) { append(list, std::get<List>(column.values)); }, same->values);
  }
  std::erase_if(stars.extra, [&](const Column& column) {
    const bool partial = column.size() != stars.size();
    if (partial) left_out.push_back(column.name);
    return partial;
  });
}

}  // namespace

void refuse_unsuitable_gadget(const Input& input, const GadgetTraits& traits) {
  if (traits.files > 1)
    input.fail(fmt::format("it is one of {} files of a snapshot; join them into one", traits.files));
  if (traits.is_comoving)
    input.fail("its coordinates are comoving, but tucana needs physical positions and velocities");
  if (traits.has_gas)
    input.fail("it holds gas (type 0), which tucana does not simulate; write a file of the stars alone");
}

void read_gadget(Input& input, const hdf5::Object& root) {
  refuse_unsuitable_gadget(input, traits_of(root));
  const bool ours = root.has("Run") && root.open("Run").has_attribute("FormatVersion");
  const std::optional<Units> units = ours ? snapshot_units(root.open("Run")) : stated_units(root);
  const hdf5::Object header = root.open("Header");
  const auto list = [&](const std::string& name) {
    return header.has_attribute(name) ? header.attribute_list<double>(name) : std::vector<double>();
  };
  const std::vector<double> masses = list("MassTable");
  const std::vector<double> counts = list("NumPart_ThisFile");

  StarTable& stars = input.stars;
  std::vector<std::string> left_out;
  constexpr std::size_t most_types = 32;
  for (std::size_t type = 0; type < most_types; ++type) {
    const std::string name = fmt::format("PartType{}", type);
    const bool present = root.has(name) && root.open(name).has("Coordinates");
    const std::size_t n = present ? count_rows(root.open(name).open("Coordinates")) : 0;
    if (type < counts.size() && counts[type] != static_cast<double>(n)) {
      input.fail(fmt::format("the header says {} particles in /{}, but there are {}", counts[type], name, n));
    }
    if (n == 0) continue;
    refuse_unsuitable_gadget(input, {.has_gas = type == 0});
    check_star_count(input, stars.size() + n);

    const auto mass = type < masses.size() && masses[type] != 0 ? std::optional(masses[type]) : std::nullopt;
    StarTable part = read_particle_group(root.open(name), mass, left_out, ours);
    if (stars.size() == 0) {
      stars = std::move(part);
    } else if (ours) {
      input.fail("it is a snapshot of tucana, but has several types of particles");
    } else {
      join(stars, part, left_out);
    }
    input.details.push_back(fmt::format("{} from /{}", n, name));
  }
  if (stars.id.size() != stars.size()) stars.id.clear();
  if (!stars.radius.empty() && stars.radius.size() != stars.size()) {
    stars.radius.clear();
    left_out.emplace_back("Radii");
  }
  note_left_out(input, left_out);

  input.format = ours ? "tucana" : "gadget";
  stars.time = header.has_attribute("Time") ? header.attribute<double>("Time") : 0;
  if (units) input.state_units(*units);
  if (ours) read_recorded_physics(input, root.open("Run"));
}

}  // namespace tucana
