#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <variant>
#include <vector>

namespace tucana::app {

/// A number that is not finite stands for no value: an empty cell, or JSON's null.
struct Cell {
  std::string name;
  std::variant<double, std::uint64_t, std::int64_t, std::string> value;
};

using Row = std::vector<Cell>;

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

inline void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

/// Streams rows to standard output, as CSV or as a JSON list of objects.
class RowPrinter {
 public:
  /// The first row gives a CSV table its header. If there is no row, `example` does.
  RowPrinter(bool json, const Row& example);

  /// Throws Error if the rows cannot be written, or if they do not have the columns of the header.
  void print(const std::vector<Row>& rows);
  void finish();

 private:
  bool json_;
  std::string header_;  ///< it is held back, so that an error before the first row leaves no output
  bool has_rows_ = false;
};

}  // namespace tucana::app
