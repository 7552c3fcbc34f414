#include "support/run_files.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "core/text.hpp"
#include "support/scratch.hpp"

namespace tucana::test {
namespace {

std::string without_last_column(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::string text;
  for (std::string line; std::getline(stream, line);) text += line.substr(0, line.rfind(',')) + '\n';
  return text;
}

}  // namespace

std::vector<double> csv_column(const std::filesystem::path& file, const std::string& name) {
  std::ifstream stream(file);
  std::string line;
  std::getline(stream, line);
  const auto names = split(line, ',');
  const std::size_t column = std::ranges::find(names, name) - names.begin();
  EXPECT_LT(column, names.size()) << file << " has no column " << name;
  std::vector<double> values;
  while (std::getline(stream, line)) values.push_back(std::stod(std::string(split(line, ',').at(column))));
  return values;
}

std::vector<std::filesystem::path> snapshots(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("snap_")) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

void expect_same_output(const std::filesystem::path& folder, const std::filesystem::path& expected) {
  EXPECT_EQ(snapshots(folder).size(), snapshots(expected).size());
  for (const auto& file : snapshots(expected)) {
    EXPECT_TRUE(contents(folder / file.filename()) == contents(file)) << file.filename() << " differs";
  }
  EXPECT_EQ(without_last_column(folder / "log.csv"), without_last_column(expected / "log.csv"));
  for (const char* table : {"redos.csv", "events.csv"}) {
    EXPECT_EQ(contents(folder / table), contents(expected / table));
  }
}

}  // namespace tucana::test
