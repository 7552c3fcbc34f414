#pragma once

#include <optional>

#include "io/request.hpp"
#include "io/table/headings.hpp"

namespace tucana::table {

/// Columns as a file has them. The readers of all tabular formats fill one, and share the way from here to
/// stars.
struct Table {
  Headings headings;
  std::vector<Column::Values> values;  ///< for each heading
  std::size_t headings_line = 0;       ///< in a text file

  std::string units;  ///< of the whole table, as in a comment `# units: Msun,pc,km/s`
  std::size_t units_line = 0;
  double time = 0;
  std::string time_unit;  ///< empty for the table's own

  /// Adds columns that share a unit.
  void add(std::vector<Column> columns, std::string_view unit = "");
};

/// Splits values that lie row after row into the columns name_1, name_2 and so on. With a width of 1 there is
/// one column, which keeps the name.
std::vector<Column> split_components(const std::string& name, Column::Values values, std::size_t width);

/// Turns a column of integers into reals, and returns the reals. Throws InputError for a column of text.
std::vector<double>& as_reals(const Input& input, const Heading& heading, Column::Values& values);

/// Makes the masked entries NaN or empty text. Integers become reals for that, or text if they are too long.
void blank_out(Column::Values& values, const std::vector<bool>& mask);

/// Gives each column its role, by --columns or else by its name. Throws InputError if a needed one is
/// missing.
void choose_roles(const Input& input, Table& table, const Request& request);

/// Fills `input` with the stars of a table whose roles are chosen, with all columns in common units.
void make_stars(Input& input, Table table, const Request& request);

/// Both steps, for a table that has been read whole. A column `x.mask`, as astropy writes it, blanks out `x`.
void read_table(Input& input, Table table, const Request& request);

/// Reads a table that is in no file, with all that `read_particles` does. Messages call it `name`.
Input read_in_memory(Table table, const std::string& name, const ReadOptions& options);

}  // namespace tucana::table
