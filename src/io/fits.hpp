#pragma once

#include <filesystem>

#include "core/star_table.hpp"

namespace tucana {

/// Writes a binary table, with the time and the units of the whole table as the keywords TIME and UNITS.
void write_fits(const std::filesystem::path& file, const StarTable& stars, bool units_assumed);

}  // namespace tucana
