#pragma once

#include <vector>

#include "io/table/table.hpp"
#include "io/text/rows.hpp"

namespace tucana::text {

/// A line of numbers above the table, such as `N t`.
struct NumberLine {
  Cursor start;
  std::vector<double> values;
};

/// A comment or a title that was not read as names, units or a setting.
struct Remark {
  std::string_view text;
  std::size_t line = 0;
  bool is_comment = false;
};

/// What stands above the first star of a text file.
struct Preamble {
  Cursor first_row;
  char separator = blanks;
  std::size_t width = 0;  ///< of the first row

  table::Table table;  ///< with the names, if the columns have any, and what comments say of units and time
  std::vector<std::string> units_row;    ///< the cells of a row of units, without their brackets
  std::size_t numbered_header_line = 0;  ///< of a row 0,1,2,..., as pandas writes above columns without names
  std::vector<NumberLine> number_lines;
  std::vector<Remark> remarks;
};

/// Never fails: what it cannot place is left to the body, whose reader names the fault.
Preamble read_preamble(std::string_view text);

}  // namespace tucana::text
