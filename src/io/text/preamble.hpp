#pragma once

#include <optional>
#include <vector>

#include "core/units.hpp"
#include "io/text/column_names.hpp"
#include "io/text/rows.hpp"

namespace tucana::text {

/// A line of numbers above the table, such as `N t`.
struct NumberLine {
  Cursor start;
  std::vector<double> values;
};

/// What stands above the first star of a text file.
struct Preamble {
  Cursor table;  ///< at the first row of stars
  char separator = blanks;
  std::size_t width = 0;  ///< of that row

  std::vector<NumberLine> number_lines;
  std::vector<std::size_t> title_lines;

  ColumnNames names;  ///< empty if the columns have none
  std::size_t names_line = 0;

  std::optional<Units> units;  ///< from a comment `# units: Msun,pc,km/s`
  std::string unread_units;    ///< from such a comment that was not understood
  std::size_t units_line = 0;
  std::optional<double> time;  ///< from a comment `# time: 1.5`
};

/// Never fails: what it cannot place is left to the table, whose reader names the fault.
Preamble read_preamble(std::string_view text);

}  // namespace tucana::text
