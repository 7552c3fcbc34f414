#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

namespace tucana::text {

/// What a column holds. The first seven are needed; `extra` is carried along, and `skip` is dropped.
enum class Role { m, x, y, z, vx, vy, vz, radius, t, id, extra, skip };

constexpr std::size_t needed_roles = 7;
constexpr std::array<std::string_view, 10> role_names{"m",  "x",  "y",      "z", "vx",
                                                      "vy", "vz", "radius", "t", "id"};

constexpr std::size_t index(Role role) { return static_cast<std::size_t>(role); }
constexpr bool is_quantity(Role role) { return role < Role::id; }
/// Of a role that is a quantity.
Dimension dimension(Role role);

struct ColumnName {
  std::string text;  ///< as written
  Role role = Role::extra;
  std::string unit;  ///< as written, without brackets
  int fit = 0;       ///< of two columns that claim one role, the better fit gets it

  bool is_known() const { return role < Role::extra; }
};
using ColumnNames = std::vector<ColumnName>;

/// Understands `Mass`, `pos_x`, `x [pc]`, `x_[pc]`, `x(pc)`, `x_pc` and the like.
ColumnName parse_column_name(std::string_view text);

/// The value of --columns: names with commas between, and `skip` for a column to drop.
ColumnNames parse_column_list(std::string_view list);

/// Leaves each role with at most one column, and checks that the needed ones are there. Throws InputError.
void settle_roles(ColumnNames& names);

bool are_orbital_elements(const ColumnNames& names);

/// Whether a column's unit says that G is 1.
bool means_nbody(std::string_view unit);

bool is_unit_for(Role role, std::string_view unit);

/// `[pc]` or `(pc)` without its brackets.
std::string_view unbracketed(std::string_view unit);

}  // namespace tucana::text
