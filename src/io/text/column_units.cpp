#include "io/text/column_units.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

std::optional<Unit> unit_of(const ColumnName& name) { return find_unit(name.unit, dimension(name.role)); }

Unit unit_of(const ColumnNames& names, Role role) {
  return parse_unit(std::ranges::find(names, role, &ColumnName::role)->unit, dimension(role));
}

}  // namespace

std::optional<Units> settle_column_units(Table& table, const std::optional<Units>& fallback) {
  const ColumnName* marked = nullptr;
  const ColumnName* unmarked = nullptr;
  bool nbody = false;
  for (const ColumnName& name : table.names) {
    if (!is_quantity(name.role)) continue;
    if (!name.unit.empty() && !is_unit_for(name.role, name.unit) && !fallback) {
      throw InputError("the unit of '{}' is not known; say what the units are with --units",
                       excerpt(name.text));
    }
    nbody = nbody || means_nbody(name.unit);
    if (unit_of(name)) {
      marked = &name;
    } else if (index(name.role) < needed_roles) {
      unmarked = &name;
    }
  }
  if (marked == nullptr) return nbody ? std::optional(Units()) : std::nullopt;
  if (unmarked != nullptr && !fallback) {
    throw InputError("'{}' has a physical unit, but '{}' has none; say what the units are with --units",
                     excerpt(marked->text), excerpt(unmarked->text));
  }

  const Units units = unmarked != nullptr && fallback
                          ? *fallback
                          : Units(unit_of(table.names, Role::m), unit_of(table.names, Role::x),
                                  unit_of(table.names, Role::vx));
  for (const ColumnName& name : table.names) {
    if (!is_quantity(name.role) || units.is_nbody()) continue;
    table.scale[index(name.role)] = Quantity{1, dimension(name.role), unit_of(name)}.in(units);
  }
  return units;
}

}  // namespace tucana::text
