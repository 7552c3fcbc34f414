#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "core/star_table.hpp"
#include "io/hdf5.hpp"

namespace tucana {

/// Names and values that a snapshot records as attributes of /Run, beside `FormatVersion` and `Units`.
using RunAttributes = std::vector<std::pair<std::string, std::variant<std::string, double, std::int64_t>>>;

/// Goes up only with a change that older readers would misread. Added names need none.
constexpr std::int32_t snapshot_format_version = 1;

/// The attribute of /Run that marks units as assumed rather than stated.
constexpr const char* units_assumed_attribute = "UnitsAssumed";

/// The attribute of /Run that holds the options of the run's physics, as lines of `name=value`.
constexpr const char* physics_attribute = "Physics";

/// Writes a Gadget-style HDF5 file, atomically, with its rows in order of ID. Equal arguments give equal
/// bytes. `potential` is empty, or in the order of `stars`.
void write_snapshot(const std::filesystem::path& file, const StarTable& stars,
                    std::span<const double> potential = {}, const RunAttributes& settings = {});

}  // namespace tucana
