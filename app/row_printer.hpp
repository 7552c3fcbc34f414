#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace tucana::app {

/// A number that is not finite stands for no value: an empty cell, or JSON's null.
struct Cell {
  std::string name;
  std::variant<double, std::uint64_t, std::string> value;  ///< text must need no quoting in CSV
};

using Row = std::vector<Cell>;

/// Streams rows to standard output, as CSV or as a JSON list of objects.
class RowPrinter {
 public:
  /// `example` has the names that every row will have.
  RowPrinter(bool json, const Row& example);

  /// Throws Error if they cannot be written.
  void print(const std::vector<Row>& rows);
  void finish();

 private:
  bool json_;
  std::string pending_;  ///< held back, so that an error before the first row leaves no output
  bool has_rows_ = false;
};

}  // namespace tucana::app
