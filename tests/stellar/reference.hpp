#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "core/text.hpp"

namespace tucana::stellar {

/// A row of a table in reference/.
struct ReferenceRow {
  std::string line;
  std::map<std::string, std::string> cells;

  bool has(const std::string& name) const { return !cells.at(name).empty(); }
  double operator[](const std::string& name) const { return std::stod(cells.at(name)); }
};

inline std::vector<ReferenceRow> reference(const std::string& name) {
  std::ifstream file(TUCANA_SOURCE_DIR "/tests/stellar/reference/" + name);
  std::string header;
  std::getline(file, header);
  const auto names = split(header, ',');
  std::vector<ReferenceRow> rows;
  for (std::string line; std::getline(file, line);) {
    ReferenceRow& row = rows.emplace_back(ReferenceRow{line});
    const auto cells = split(line, ',');
    for (std::size_t k = 0; k < names.size(); ++k) row.cells[std::string(names[k])] = cells.at(k);
  }
  EXPECT_FALSE(rows.empty()) << name;
  return rows;
}

}  // namespace tucana::stellar

#define EXPECT_WITHIN(value, expected, share) EXPECT_NEAR(value, expected, (share)*std::abs(expected))
