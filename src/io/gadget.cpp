#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/particle_group.hpp"
#include "io/readers.hpp"
#include "io/snapshot.hpp"

namespace tucana {
namespace {

/// The attribute from the first of the places where the codes of this family keep their settings.
std::optional<double> find_setting(const hdf5::Object& root, const std::string& name) {
  for (const char* place : {"Parameters", "Units", "Header", "Cosmology"}) {
    if (!root.has(place)) continue;
    if (const hdf5::Object group = root.open(place); group.has_attribute(name))
      return group.attribute<double>(name);
  }
  return {};
}

void refuse_unsuitable(const Input& input, const hdf5::Object& root) {
  const double pieces = find_setting(root, "NumFilesPerSnapshot").value_or(1);
  if (pieces > 1) input.fail(fmt::format("it is one of {} files of a snapshot; join them into one", pieces));
  auto comoving = find_setting(root, "ComovingIntegrationOn");
  if (!comoving) comoving = find_setting(root, "Cosmological run");
  if (comoving.value_or(find_setting(root, "Redshift").value_or(0)) != 0) {
    input.fail("its coordinates are comoving, but tucana needs physical positions and velocities");
  }
}

std::optional<Units> stated_units(const hdf5::Object& root) {
  auto grams = find_setting(root, "UnitMass_in_g");
  auto centimetres = find_setting(root, "UnitLength_in_cm");
  auto centimetres_per_second = find_setting(root, "UnitVelocity_in_cm_per_s");
  if (const auto seconds = find_setting(root, "Unit time in cgs (U_t)")) {  // SWIFT
    grams = find_setting(root, "Unit mass in cgs (U_M)");
    centimetres = find_setting(root, "Unit length in cgs (U_L)");
    centimetres_per_second = centimetres.value_or(0) / *seconds;
  }
  const double g = find_setting(root, "GravityConstantInternal").value_or(0);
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

void read_gadget(Input& input, const hdf5::Object& root) {
  refuse_unsuitable(input, root);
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
    if (type == 0)
      input.fail(
          "it holds gas (/PartType0), which tucana does not simulate; write a file of the stars alone");
    if (stars.size() + n > limits::stars)
      input.fail(fmt::format("more than the limit of {} stars", limits::stars));

    const auto mass = type < masses.size() && masses[type] != 0 ? std::optional(masses[type]) : std::nullopt;
    StarTable part = read_particle_group(root.open(name), mass, left_out);
    if (stars.size() == 0) {
      stars = std::move(part);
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
