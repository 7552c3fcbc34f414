#pragma once

#include "io/read.hpp"
#include "io/text/column_names.hpp"
#include "io/text/rows.hpp"

namespace tucana::text {

struct Table {
  Cursor start;
  char separator = blanks;
  ColumnNames names;  ///< with their roles settled
  /// What each role's numbers are multiplied by.
  std::array<double, index(Role::id)> scale{1, 1, 1, 1, 1, 1, 1, 1, 1};
};

/// Reads every row into `input`. IDs that cannot serve as such are kept as an extra column.
void read_table(Input& input, const Table& table);

/// "m x y z vx vy vz".
std::string describe(const ColumnNames& names);

}  // namespace tucana::text
