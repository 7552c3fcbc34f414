#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tucana::test {

/// A column of a CSV file of numbers. Fails the test if there is none of that name.
std::vector<double> csv_column(const std::filesystem::path& file, const std::string& name);

/// Those of a run folder, in order.
std::vector<std::filesystem::path> snapshots(const std::filesystem::path& folder);

/// Expects the same snapshots, to the byte, and the same tables but for their wall times.
void expect_same_output(const std::filesystem::path& folder, const std::filesystem::path& expected);

}  // namespace tucana::test
