#include "io/table/column_units.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "io/text/cells.hpp"

namespace tucana::table {
namespace {

using text::excerpt;

/// What the headings say of the units.
struct Survey {
  const Heading* physical = nullptr;  ///< a column with a physical unit
  const Heading* without = nullptr;   ///< a needed column without one
  bool has_nbody = false;
};

Survey survey(Input& input, const Table& table, bool has_fallback) {
  Survey found;
  for (const Heading& heading : table.headings) {
    if (!is_quantity(heading.role)) continue;
    if (find_unit(heading.unit, dimension(heading.role))) {
      found.physical = &heading;
      continue;
    }
    if (index(heading.role) < needed_roles) found.without = &heading;
    if (heading.unit.empty()) continue;
    if (is_unit_for(heading.role, heading.unit)) {
      found.has_nbody = true;
      continue;
    }
    const std::string fault = fmt::format("the unit of '{}' is not known as one of {}", excerpt(heading.text),
                                          dimension_name(dimension(heading.role)));
    if (!has_fallback) input.fail(fault + "; say what the units are with --units", table.headings_line);
    input.notes.push_back(fault + ", so its numbers are taken as they stand");
  }
  return found;
}

/// The units of the columns m, x and vx, which must all be physical.
Units units_of_columns(const Input& input, const Table& table) {
  const auto unit = [&](Role role) {
    return parse_unit(std::ranges::find(table.headings, role, &Heading::role)->unit, dimension(role));
  };
  try {
    return {unit(Role::m), unit(Role::x), unit(Role::vx)};
  } catch (const InputError& error) {
    input.fail(error.what(), table.headings_line);
  }
}

bool have_same_sizes(const Units& a, const Units& b) {
  const auto agree = [&](Dimension dimension) {
    return std::abs(a.si(dimension) / b.si(dimension) - 1) < 1e-14;
  };
  return a.is_nbody() == b.is_nbody() &&
         std::ranges::all_of(std::array{Dimension::mass, Dimension::length, Dimension::speed}, agree);
}

std::optional<Units> stated_units(Input& input, const Table& table, const Request& request) {
  std::optional<Units> whole = units_of_whole(table);
  std::optional<Units> fallback = whole ? whole : request.units;
  const auto [physical, without, has_nbody] = survey(input, table, fallback.has_value());
  if (physical != nullptr && without != nullptr) {
    if (fallback) return fallback;
    input.fail(fmt::format("'{}' has a physical unit, but '{}' has none; say what the units are with --units",
                           excerpt(physical->text), excerpt(without->text)),
               table.headings_line);
  }
  if (physical == nullptr && !has_nbody) {
    if (whole || table.units.empty() || request.units) return whole;
    input.fail(
        fmt::format("the units '{}' are not understood; write them like Msun,pc,km/s or nbody, here or "
                    "with --units",
                    excerpt(table.units)),
        table.units_line);
  }
  // Columns cannot state a G, so the table may add one. It may not contradict them.
  const Units of_columns = physical == nullptr ? Units() : units_of_columns(input, table);
  if (whole && !have_same_sizes(*whole, of_columns)) {
    input.fail(fmt::format("its header gives the units as {}, but the columns as {}; remove one of them",
                           whole->name(), of_columns.name()),
               table.units_line);
  }
  return whole.value_or(of_columns);
}

double stated_time(const Input& input, const Table& table, const Units& units) {
  if (table.time_unit.empty() || table.time == 0) return table.time;
  const auto scale = find_scale(table.time_unit, Dimension::time, units);
  if (!scale) {
    input.fail(
        fmt::format("its time is in '{}', which cannot be converted to the units {}; say what the units "
                    "are with --units",
                    excerpt(table.time_unit), units.name()));
  }
  return table.time * *scale;
}

}  // namespace

std::optional<Units> units_of_whole(const Table& table) {
  if (means_nbody(table.units)) return Units();
  try {
    return Units::parse(table.units);
  } catch (const InputError&) {
    return {};
  }
}

Scales settle_units(Input& input, const Table& table, const Request& request) {
  const std::optional<Units> stated = stated_units(input, table, request);
  if (stated) input.state_units(*stated);
  const Units units = stated.value_or(request.units.value_or(Units()));
  input.stars.time = stated_time(input, table, units);

  Scales scales{};
  scales.fill(1);
  for (const Heading& heading : table.headings) {
    if (!is_quantity(heading.role) || !is_unit_for(heading.role, heading.unit)) continue;
    if (const auto scale = find_scale(heading.unit, dimension(heading.role), units)) {
      scales[index(heading.role)] = *scale;
    } else if (!units.is_nbody() || !means_nbody(heading.unit)) {
      const std::string fault =
          fmt::format("'{}' cannot be converted to the units {}", excerpt(heading.text), units.name());
      if (!request.units) input.fail(fault + "; say what the units are with --units", table.headings_line);
      input.notes.push_back(fault + ", so its numbers are taken as they stand");
    }
  }
  return scales;
}

}  // namespace tucana::table
