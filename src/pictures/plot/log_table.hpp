#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tucana {

/// A run's log.csv.
class LogTable {
 public:
  /// Leaves out a last line that is still being written. Throws InputError, with the line, for any other
  /// fault.
  explicit LogTable(std::filesystem::path file);

  /// Throws InputError if there is none of that name.
  const std::vector<double>& column(const std::string& name) const;
  bool has(const std::string& name) const { return columns_.contains(name); }

 private:
  std::filesystem::path file_;
  std::map<std::string, std::vector<double>> columns_;
};

}  // namespace tucana
