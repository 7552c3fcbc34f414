#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace tucana {

/// A table that an earlier release began keeps the columns that it has, which may be fewer than today's.
class OlderColumns {
 public:
  OlderColumns() = default;
  /// Each text starts with a header line.
  OlderColumns(std::string_view file, std::string_view today) {
    const auto known = first_line(today);
    for (const std::string_view name : first_line(file)) {
      kept_.push_back(std::ranges::find(known, name) - known.begin());
    }
    if (kept_.size() >= known.size() || std::ranges::max(kept_) == known.size()) kept_.clear();
  }

  /// One of today's rows, as the file needs it.
  std::string fit(std::string row) const {
    if (kept_.empty()) return row;
    const auto cells = first_line(row);
    std::string fitted;
    for (const std::size_t column : kept_) fitted.append(cells.at(column)).push_back(',');
    fitted.back() = '\n';
    return fitted;
  }

 private:
  static std::vector<std::string_view> first_line(std::string_view text) {
    return split(text.substr(0, text.find('\n')), ',');
  }

  std::vector<std::size_t> kept_;  ///< empty unless the file has fewer columns, all of them known
};

}  // namespace tucana
