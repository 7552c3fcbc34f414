#pragma once

#include "io/table/table.hpp"
#include "io/text/rows.hpp"

namespace tucana::text {

/// What a file's header says about the cells of one column.
struct CellRule {
  bool is_text = false;        ///< even where it looks like a number
  std::string null_mark;       ///< stands for a missing value
  std::size_t components = 1;  ///< above 1, a cell is a list such as `[1,2,3]`, with a heading for each entry
  std::size_t first = 0, last = 0;  ///< in a table of fixed widths, its characters, counted from 1
};

/// Where the rows of a table are, and how they are cut into cells.
struct Body {
  Cursor start;
  char separator = blanks;
  bool has_fixed_widths = false;
  std::vector<CellRule> rules;  ///< for each cell of a row; empty if the file has no such header
};

/// Reads every row into the values of `table`, whose roles are chosen, and the stars' lines into `input`.
void read_body(Input& input, const Body& body, table::Table& table);

}  // namespace tucana::text
