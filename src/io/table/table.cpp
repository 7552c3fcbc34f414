#include "io/table/table.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "core/unit_expression.hpp"
#include "io/limits.hpp"
#include "io/table/column_units.hpp"
#include "io/table/sky_columns.hpp"
#include "io/text/cells.hpp"

namespace tucana::table {
namespace {

using Reals = std::vector<double>;
using Integers = std::vector<std::int64_t>;
using Texts = std::vector<std::string>;

/// Renaming a column keeps the unit that the file gives it, unless that is of another kind than the new name.
Headings renamed(const Headings& old, std::string_view list) {
  Headings headings = parse_column_list(list);
  const bool is_sky = has_sky_roles(headings);
  for (std::size_t k = 0; k < std::min(headings.size(), old.size()); ++k) {
    Heading& heading = headings[k];
    const std::string& unit = old[k].unit;
    const bool is_other_kind = !is_sky && is_quantity(heading.role) && !is_unit_for(heading.role, unit) &&
                               parse_unit_expression(unit);
    if (heading.unit.empty() && heading.role != Role::skip && !is_other_kind) heading.state_unit(unit);
  }
  return headings;
}

std::string names_as_written(const Headings& headings) {
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> names;
  for (const Heading& heading : headings) {
    if (names.size() == most_shown) return join(names, " ") + " ...";
    names.push_back(text::excerpt(heading.text));
  }
  return join(names, " ");
}

void apply_masks(Table& table) {
  for (std::size_t k = table.headings.size(); k-- > 0;) {
    constexpr std::string_view suffix = ".mask";
    const std::string_view name = table.headings[k].text;
    const auto* const flags = std::get_if<Integers>(&table.values[k]);
    if (!name.ends_with(suffix) || flags == nullptr) continue;
    const auto masked =
        std::ranges::find(table.headings, name.substr(0, name.size() - suffix.size()),
                          [](const Heading& heading) { return split_unit(heading.text).name; });
    if (masked == table.headings.end()) continue;
    blank_out(table.values[masked - table.headings.begin()], std::vector<bool>(flags->begin(), flags->end()));
    table.headings.erase(table.headings.begin() + static_cast<std::ptrdiff_t>(k));
    table.values.erase(table.values.begin() + static_cast<std::ptrdiff_t>(k));
  }
}

class StarMaker {
 public:
  StarMaker(Input& input, Table& table, const Scales& scales)
      : input_(input), table_(table), scales_(scales) {}

  void make() {
    StarTable& stars = input_.stars;
    stars.mass = take(Role::m);
    stars.position = take_vectors(Role::x, Role::y, Role::z);
    stars.velocity = take_vectors(Role::vx, Role::vy, Role::vz);
    stars.radius = take(Role::radius);
    take_time();
    for (std::size_t k = 0; k < table_.headings.size(); ++k) {
      const Heading& heading = table_.headings[k];
      if (heading.role == Role::id) take_ids(table_.values[k]);
      if (heading.role == Role::extra) take_extra(heading, k);
    }
  }

 private:
  /// The numbers of a role, in the stars' units; empty if no column has it.
  Reals take(Role role) {
    const auto heading = std::ranges::find(table_.headings, role, &Heading::role);
    if (heading == table_.headings.end()) return {};
    Reals numbers = std::move(as_reals(input_, *heading, table_.values[heading - table_.headings.begin()]));
    for (double& number : numbers) number *= scales_[index(role)];
    return numbers;
  }

  std::vector<Vec3> take_vectors(Role first, Role second, Role third) {
    const Reals x = take(first), y = take(second), z = take(third);
    std::vector<Vec3> vectors(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) vectors[i] = {x[i], y[i], z[i]};
    return vectors;
  }

  void take_time() {
    const Reals times = take(Role::t);
    if (times.empty()) return;
    input_.stars.time = times.front();
    const auto change = std::ranges::adjacent_find(times, std::not_equal_to());
    if (change == times.end()) return;
    input_.fail_at_star(
        change + 1 - times.begin(),
        fmt::format("the time is {} here, but {} above; keep the rows of one time only or, if "
                    "that column is not the time, give it another name with --columns",
                    change[1], change[0]));
  }

  static std::optional<std::uint64_t> to_id(const std::string& cell) { return text::to_whole_number(cell); }
  static std::optional<std::uint64_t> to_id(double value) { return text::to_whole_number(value); }
  static std::optional<std::uint64_t> to_id(std::int64_t value) {
    return value >= 0 ? std::optional<std::uint64_t>(value) : std::nullopt;
  }

  /// IDs of -1 throughout mean that there are none.
  void take_ids(Column::Values& values) {
    const std::size_t n = input_.stars.size();
    const auto* const integers = std::get_if<Integers>(&values);
    const auto* const reals = std::get_if<Reals>(&values);
    if (integers != nullptr && std::cmp_equal(std::ranges::count(*integers, -1), n)) return;
    if (reals != nullptr && std::cmp_equal(std::ranges::count(*reals, -1), n)) return;
    std::vector<std::uint64_t>& ids = input_.stars.id;
    const auto first_unfit = [&](const auto& list) -> std::string {
      for (const auto& value : list) {
        const auto id = to_id(value);
        if (!id) return fmt::format("{}", value);
        ids.push_back(*id);
      }
      return "";
    };
    const std::string unfit = std::visit(first_unfit, values);
    if (ids.size() == n) return;
    input_.notes.push_back(
        fmt::format("the ID '{}' on {} is no whole number from 0 up, so the stars are numbered by row, "
                    "and the file's IDs kept as the column {}",
                    text::excerpt(unfit), input_.place(ids.size()), replaced_id_column));
    ids.clear();
    input_.stars.extra.push_back({replaced_id_column, std::move(values)});
  }

  void take_extra(const Heading& heading, std::size_t column) {
    const Role named = role_named(split_unit(heading.text).name);
    const bool is_unclaimed = std::ranges::count(table_.headings, named, &Heading::role) == 0;
    if (is_quantity(named) && is_unclaimed && !heading.unit.empty() && !is_unit_for(named, heading.unit)) {
      input_.notes.push_back(fmt::format(
          "the column '{}' is only carried along, since '{}' is no known unit of {}",
          text::excerpt(heading.text), text::excerpt(heading.unit), dimension_name(dimension(named))));
    }
    input_.stars.extra.push_back({heading.text.empty() ? fmt::format("column_{}", column + 1) : heading.text,
                                  std::move(table_.values[column])});
  }

  Input& input_;
  Table& table_;
  const Scales& scales_;
};

}  // namespace

void Table::add(std::vector<Column> columns, std::string_view unit) {
  for (Column& column : columns) {
    headings.push_back(parse_heading(column.name, unit));
    values.push_back(std::move(column.values));
  }
}

std::vector<Column> split_components(const std::string& name, Column::Values values, std::size_t width) {
  std::vector<Column> columns;
  Column all{name, std::move(values)};
  if (width <= 1) {
    if (width == 1) columns.push_back(std::move(all));
    return columns;
  }
  std::vector<std::size_t> cells(all.size() / width);
  for (std::size_t k = 0; k < width; ++k) {
    for (std::size_t i = 0; i < cells.size(); ++i) cells[i] = i * width + k;
    columns.push_back({fmt::format("{}_{}", name, k + 1), select(all.values, cells)});
  }
  return columns;
}

Reals& as_reals(const Input& input, const Heading& heading, Column::Values& values) {
  if (std::holds_alternative<Texts>(values))
    input.fail(fmt::format("the column '{}' holds text, not numbers", text::excerpt(heading.text)));
  if (const auto* integers = std::get_if<Integers>(&values))
    values = Reals(integers->begin(), integers->end());
  return std::get<Reals>(values);
}

void blank_out(Column::Values& values, const std::vector<bool>& mask) {
  if (std::find(mask.begin(), mask.end(), true) == mask.end()) return;
  if (const auto* integers = std::get_if<Integers>(&values)) {
    const auto is_short = [](std::int64_t value) { return std::abs(static_cast<double>(value)) < 0x1p53; };
    Texts digits;
    bool all_short = true;
    for (std::size_t i = 0; i < integers->size(); ++i) all_short &= mask[i] || is_short((*integers)[i]);
    for (std::size_t i = 0; !all_short && i < integers->size(); ++i)
      digits.push_back(std::to_string((*integers)[i]));
    values = all_short ? Column::Values(Reals(integers->begin(), integers->end())) : std::move(digits);
  }
  for (std::size_t i = 0; i < mask.size(); ++i) {
    if (!mask[i]) continue;
    if (auto* reals = std::get_if<Reals>(&values)) (*reals)[i] = NAN;
    if (auto* texts = std::get_if<Texts>(&values)) (*texts)[i].clear();
  }
}

void choose_roles(const Input& input, Table& table, const Request& request) {
  Headings& headings = table.headings;
  if (headings.size() > limits::columns)
    input.fail(fmt::format("more than the limit of {} columns", limits::columns), table.headings_line);
  if (!request.columns.empty()) {
    headings = renamed(headings, request.columns);
    return;
  }
  try {
    settle_roles(headings);
  } catch (const InputError& error) {
    if (are_orbital_elements(headings)) {
      input.fail(
          "these are orbital elements, but tucana needs positions and velocities (m x y z vx vy vz); if the "
          "columns are those, name them with --columns",
          table.headings_line);
    }
    input.fail(fmt::format(
                   "{} among '{}'; name the columns with --columns, such as {}", error.what(),
                   names_as_written(headings),
                   are_sky_coordinates(headings) ? "ra,dec,parallax,pmra,pmdec,rv,m" : "id,m,x,y,z,vx,vy,vz"),
               table.headings_line);
  }
}

void make_stars(Input& input, Table table, const Request& request) {
  input.columns = describe(table.headings);
  if (has_sky_roles(table.headings)) convert_sky_columns(input, table, request);
  const Scales scales = settle_units(input, table, request);
  const auto radius = std::ranges::find(table.headings, Role::radius, &Heading::role);
  input.radius_unit_assumed = radius != table.headings.end() && radius->unit.empty();
  StarMaker(input, table, scales).make();
}

void read_table(Input& input, Table table, const Request& request) {
  apply_masks(table);
  const std::string names = names_as_written(table.headings);
  choose_roles(input, table, request);
  if (table.headings.size() != table.values.size()) {
    input.fail(fmt::format("--columns names {} columns, but there are {} ({})", table.headings.size(),
                           table.values.size(), names));
  }
  make_stars(input, std::move(table), request);
}

}  // namespace tucana::table
