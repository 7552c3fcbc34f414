#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "core/units.hpp"

/// What the names of columns mean, in a table of any format.
namespace tucana::table {

/// What a column holds. The first seven are needed; `extra` is carried along, and `skip` is dropped.
enum class Role { m, x, y, z, vx, vy, vz, radius, t, id, extra, skip };

constexpr std::size_t needed_roles = 7;
constexpr std::array<std::string_view, 10> role_names{"m",  "x",  "y",      "z", "vx",
                                                      "vy", "vz", "radius", "t", "id"};

constexpr std::size_t index(Role role) { return static_cast<std::size_t>(role); }
constexpr bool is_quantity(Role role) { return role < Role::id; }
/// The dimension of a role that is a quantity.
Dimension dimension(Role role);
/// The role of a name without a unit, such as `Mass` or `pos_x`.
Role role_named(std::string_view text);

struct Heading {
  std::string text;  ///< the name as written, with any unit
  Role role = Role::extra;
  std::string unit;  ///< as written, without brackets
  int fit = 0;       ///< of two columns that claim one role, the better fit gets it

  bool is_known() const { return role < Role::extra; }
  /// Gives the column a unit that the file states apart from its name. Blanks and dashes mean none.
  void state_unit(std::string_view stated);
};
using Headings = std::vector<Heading>;

/// Understands `Mass`, `pos_x`, `x [pc]`, `x_[pc]`, `x(pc)`, `x_pc` and the like.
Heading parse_heading(std::string_view text);
/// For formats that keep names and units apart.
Heading parse_heading(std::string_view name, std::string_view unit);

/// Whether an extra column of this name, written beside tucana's own columns, could be read back as one of
/// them.
bool could_claim_a_role(std::string_view name);

/// The value of --columns: names with commas between, and `skip` for a column to drop.
Headings parse_column_list(std::string_view list);

/// Leaves each role with at most one column, and checks that the needed ones are there. Throws InputError.
void settle_roles(Headings& headings);

bool are_orbital_elements(const Headings& headings);

/// Whether a unit's name says that G is 1.
bool means_nbody(std::string_view unit);

/// Whether this is a physical or N-body unit of the role's dimension.
bool is_unit_for(Role role, std::string_view unit);

/// Like "m x y z vx vy vz".
std::string describe(const Headings& headings);

}  // namespace tucana::table
