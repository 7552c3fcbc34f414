#pragma once

#include <filesystem>

#include "core/star_table.hpp"

namespace tucana {

/// Writes `.txt`, `.csv`, `.ecsv`, `.fits` or `.hdf5`, by the extension, atomically and with every digit.
/// Replaces any file of that name. With `units_assumed` the file says that nobody has stated its units, so
/// that a run on it still checks them.
void write_particles(const std::filesystem::path& file, const StarTable& stars, bool units_assumed = false);

/// Throws InputError if the extension is unknown, the folder is missing, or the file exists and
/// `overwrite` is false. For commands to call before they start their work.
void check_output(const std::filesystem::path& file, bool overwrite);

}  // namespace tucana
