#include "io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "io/properties.hpp"
#include "io/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/column_names.hpp"
#include "io/text/load.hpp"

namespace tucana {
namespace {

constexpr std::string_view text_formats =
    "plain, counted, nbabel, phigrape, nemo, higpus, petar, named, mcluster";
constexpr std::string_view hdf5_formats = "amuse, gadget, tucana";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::count(split(list, ','), name) > 0;
}

/// The value of --format: a layout, and for AMUSE perhaps the number of a set.
struct Format {
  std::string name;
  std::optional<std::size_t> set;
};

Format parse_format(std::string_view text) {
  const std::string name = lower_case(text);
  constexpr std::string_view with_set = "amuse:";
  if (name.starts_with(with_set)) return {"amuse", parse_count(name.substr(with_set.size()))};
  if (name.empty() || is_listed(format_names(), name)) return {name};
  throw InputError("'{}' is not a known layout; use one of {}", text, format_names());
}

void read_hdf5(Input& input, const Format& format, const ReadOptions& options) {
  if (is_listed(text_formats, format.name))
    input.fail(fmt::format("it is HDF5, but --format {} is for text", format.name));
  if (!options.columns.empty()) input.fail("it is HDF5, but --columns is for text");
  const hdf5::Object root = hdf5::open_file(input.file);
  if (format.name.empty() ? is_amuse(root) : format.name == "amuse")
    return read_amuse(input, root, format.set);
  if (!root.has("Header"))
    text::refuse_layout(input.file, "it is HDF5, but has neither /Header nor AMUSE's groups");
  read_gadget(input, root);
}

void convert(Input& input, const Units& units) {
  StarTable& stars = input.stars;
  const auto new_unit = [&](Dimension dimension) { return units.si(dimension) / stars.units.si(dimension); };
  input.softening /= new_unit(Dimension::length);
  input.field = input.field.scaled(new_unit(Dimension::length), new_unit(Dimension::time));
  const auto scale = [&](auto& values, Dimension dimension) {
    const double factor = stars.units.si(dimension) / units.si(dimension);
    for (auto& value : values) value *= factor;
  };
  scale(stars.mass, Dimension::mass);
  scale(stars.position, Dimension::length);
  scale(stars.velocity, Dimension::speed);
  for (const StarProperty& property : star_properties) {
    if (property.dimension) scale(stars.*property.values, *property.dimension);
  }
  stars.time *= stars.units.si(Dimension::time) / units.si(Dimension::time);
  stars.units = units;
}

/// Physical units that the file states are converted, so that the physics stays the same.
void apply_units(Input& input, const Units& requested) {
  const Units stated = input.stars.units;
  if (input.units_from == Input::UnitsFrom::file && stated.name() != requested.name()) {
    const bool convertible = !stated.is_nbody() && !requested.is_nbody();
    if (convertible) {
      convert(input, requested);
    } else if (!std::exchange(input.field, {}).empty()) {
      input.notes.emplace_back("the field that it records has no meaning in other units, and is left out");
    }
    input.notes.push_back(fmt::format("its units are {}, but --units {} {}", stated.name(),
                                      convertible ? "converts the values to" : "takes the same numbers as",
                                      requested.name()));
  }
  input.stars.units = requested;
  input.units_from = Input::UnitsFrom::option;
}

void check_values(const Input& input) {
  const StarTable& stars = input.stars;
  if (stars.size() == 0) input.fail("there are no stars in it");
  if (!std::isfinite(stars.time)) input.fail("the time is not a finite number");
  for (std::size_t i = 0; i < stars.size(); ++i) {
    if (const auto fault = find_fault(stars, i))
      throw InputError("{}, {}: {}", input.file.string(), input.place(i), *fault);
  }
}

void settle_ids(Input& input) {
  StarTable& stars = input.stars;
  if (!are_distinct(stars.id)) {
    stars.extra.push_back({replaced_id_column, unsigned_values(stars.id)});
    stars.id.clear();
    input.notes.push_back(fmt::format(
        "its IDs repeat, so the stars are numbered by row, and the file's IDs kept as the column {}",
        replaced_id_column));
  }
  if (!stars.id.empty()) return;
  stars.id.resize(stars.size());
  std::iota(stars.id.begin(), stars.id.end(), 1);
}

}  // namespace

std::string Input::recorded_physics() const {
  std::vector<std::string> parts;
  if (softening > 0) parts.push_back(fmt::format("softening {}", softening));
  if (!field.empty()) parts.push_back("the field " + field.description());
  return join(parts, " and ");
}

std::string Input::place(std::size_t row) const {
  return line.empty() ? fmt::format("row {}", row + 1) : fmt::format("line {}", line[row]);
}

void Input::fail(const std::string& cause, std::size_t at_line) const {
  if (at_line == 0) throw InputError("{}: {}", file.string(), cause);
  throw InputError("{}, line {}: {}", file.string(), at_line, cause);
}

void note_left_out(Input& input, const std::vector<std::string>& names) {
  if (names.empty()) return;
  std::set<std::string> shown;
  for (const std::string& name : names) shown.insert(text::excerpt(name));
  input.notes.push_back(
      fmt::format("left out what is not a number or text for every star: {}", fmt::join(shown, ", ")));
}

Input read_particles(const std::filesystem::path& file, const ReadOptions& options) {
  const Format format = parse_format(options.format);
  const auto requested = options.units.empty() ? std::nullopt : std::optional(Units::parse(options.units));
  Input input;
  input.file = file;
  if (hdf5::is_hdf5(file)) {
    read_hdf5(input, format, options);
  } else if (is_listed(hdf5_formats, format.name)) {
    input.fail(fmt::format("--format {} is for HDF5, and this is no readable HDF5 file", format.name));
  } else {
    read_text(input, {options.units, format.name, options.columns}, requested);
  }
  if (requested && input.units_from == Input::UnitsFrom::assumption) input.stars.units = *requested;
  input.recorded_units = input.stars.units;
  adopt_properties(input.stars);
  if (requested) apply_units(input, *requested);
  check_values(input);
  settle_ids(input);
  return input;
}

void check_options(const ReadOptions& options) {
  parse_format(options.format);
  if (!options.units.empty()) Units::parse(options.units);
  if (!options.columns.empty()) text::parse_column_list(options.columns);
}

std::string format_names() { return fmt::format("{}, {}", text_formats, hdf5_formats); }

}  // namespace tucana
