#include "io/read.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/errors.hpp"
#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "io/file_content.hpp"
#include "io/foreign_formats.hpp"
#include "io/readers.hpp"
#include "io/table/table.hpp"

namespace tucana {
namespace {

constexpr std::string_view free_text_formats =
    "plain, counted, nbabel, phigrape, nemo, higpus, petar, named, mcluster";
/// These are always recognised by their content.
constexpr std::string_view evident_formats =
    "ecsv, ipac, mrt, fits, table, starlab, nbody6, amuse, gadget, tucana";
constexpr std::string_view formats_with_parts = "amuse, fits, table, nbody6, nemo, starlab";

bool is_listed(std::string_view list, std::string_view name) {
  return std::ranges::count(split(list, ','), name) > 0;
}

Request parse_options(const ReadOptions& options) {
  const std::size_t colon = options.format.find(':');
  Request request{.format = lower_case(options.format.substr(0, colon)), .columns = options.columns};
  if (colon != std::string::npos) request.part = options.format.substr(colon + 1);
  if (!options.format.empty() &&
      !is_listed(colon == std::string::npos ? format_names() : formats_with_parts, request.format))
    throw InputError("'{}' is not a known layout; use one of {}", options.format, format_names());
  if (!options.units.empty()) request.units = Units::parse(options.units);
  if (!options.columns.empty()) table::parse_column_list(options.columns);
  return request;
}

void read_hdf5(Input& input, const Request& request) {
  const hdf5::Object root = hdf5::open_file(input.file);
  if (is_amuse(root)) return read_amuse(input, root, request);
  if (is_h5part(root)) return read_h5part(input, root, request);
  if (!root.has("Header") || request.format == "table") return read_hdf5_table(input, root, request);
  read_gadget(input, root);
  refuse_column_list(input, request);
}

void read_by_content(Input& input, const Request& request) {
  if (hdf5::is_hdf5(input.file)) return read_hdf5(input, request);
  FileContent content(input);
  const std::string_view start = content.start();
  if (is_fits(start)) return read_fits(input, std::move(content).take_bytes(), request);
  if (is_conf3(start)) return read_conf3(input, std::move(content).take_bytes(), request);
  if (is_gadget_binary(start)) return read_gadget_binary(input, std::move(content).take_bytes(), request);
  if (is_nemo_binary(start)) return read_nemo_binary(input, std::move(content).take_bytes(), request);
  refuse_foreign_format(input, start);
  read_text(input, std::move(content).take_text(), request);
}

/// A file that names its columns is `named` too, and a snapshot is in the style of `gadget`.
void check_format(const Input& input, const std::string& wanted) {
  const auto is_gadget = [](const std::string& format) { return format == "gadget" || format == "tucana"; };
  if (wanted.empty() || wanted == input.format || (is_gadget(wanted) && is_gadget(input.format)) ||
      (wanted == "named" && !input.columns.empty()))
    return;
  input.fail(fmt::format("its layout is {}, but --format says {}", input.format, wanted));
}

/// A catalogue's `age` or `type` is carried along as it is. Several such columns mean stars that have
/// evolved.
void adopt_evolved_stars(Input& input) {
  constexpr std::ptrdiff_t least_columns = 4;
  const auto is_named = [&](const StarProperty& property) {
    return std::ranges::any_of(input.stars.extra,
                               [&](const Column& column) { return is_named_after(column, property); });
  };
  if (input.columns.empty() || std::ranges::count_if(star_properties, is_named) < least_columns) return;
  std::ranges::move(adopt_properties(input.stars), std::back_inserter(input.notes));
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
    if (const auto fault = find_fault(stars, i)) input.fail_at_star(i, *fault);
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

/// Does what every format needs after its reader: units, checks and IDs.
void complete(Input& input, const Request& request) {
  if (!input.columns.empty()) input.details.insert(input.details.begin(), "columns " + input.columns);
  if (request.units && input.units_from == Input::UnitsFrom::assumption) input.stars.units = *request.units;
  input.recorded_units = input.stars.units;
  adopt_evolved_stars(input);
  if (request.units) apply_units(input, *request.units);
  check_values(input);
  settle_ids(input);
}

}  // namespace

std::string Input::summary() const {
  constexpr const char* sources[] = {"assumed", "from the file", "from --units"};
  return fmt::format("read {} star{} from {} ({}{}{}) in the units {} ({})", stars.size(),
                     stars.size() == 1 ? "" : "s", file.string(), format, columns.empty() ? "" : ", columns ",
                     columns, stars.units.name(), sources[static_cast<int>(units_from)]);
}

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

void Input::fail_at_star(std::size_t row, const std::string& cause) const {
  throw InputError("{}, {}: {}", file.string(), place(row), cause);
}

bool is_free_text_format(std::string_view format) { return is_listed(free_text_formats, format); }

Input read_particles(const std::filesystem::path& file, const ReadOptions& options) {
  const Request request = parse_options(options);
  Input input;
  input.file = file;
  read_by_content(input, request);
  check_format(input, request.format);
  complete(input, request);
  return input;
}

Input table::read_in_memory(Table table, const std::string& name, const ReadOptions& options) {
  const Request request = parse_options(options);
  Input input{.file = name};
  read_table(input, std::move(table), request);
  complete(input, request);
  return input;
}

void check_options(const ReadOptions& options) { parse_options(options); }

std::string format_names() { return fmt::format("{}, {}", free_text_formats, evident_formats); }

}  // namespace tucana
