#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/descriptor.hpp"

namespace tucana {

/// Cells of numbers or plain words, each with the name of its column.
struct Row {
  std::vector<std::pair<std::string, std::string>> cells;

  void add(std::string column, const auto& value) {
    cells.emplace_back(std::move(column), fmt::format("{}", value));
  }
  /// The cell is empty if there is no value.
  template <class T>
  void add(std::string column, const std::optional<T>& value) {
    cells.emplace_back(std::move(column), value ? fmt::format("{}", *value) : "");
  }
};

/// A CSV file that grows at its end and can be cut back. It keeps the columns of its header, so that a run
/// goes on with those that it began with. Failures throw Error.
class TableFile {
 public:
  /// Creates the file if it is absent, and keeps only the whole lines among its first `size` bytes.
  TableFile(std::filesystem::path file, std::uint64_t size);

  std::uint64_t size() const { return size_; }
  /// Gives an empty file the columns of `row`.
  void add_header(const Row& row);
  void add(const Row& row);
  /// Adds lines that `read_from` gave.
  void add(std::string_view lines);
  std::string read_from(std::uint64_t offset) const { return read(offset, size_ - offset); }
  void cut_to(std::uint64_t size);
  void flush_to_disk();

 private:
  std::string read(std::uint64_t offset, std::uint64_t size) const;
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  Descriptor descriptor_;
  std::uint64_t size_ = 0;
  std::vector<std::string> columns_;  ///< empty until a row needs them
};

}  // namespace tucana
