#pragma once

#include <filesystem>
#include <string>

#include "output/checkpoint.hpp"

namespace tucana {

/// The options in a TOML file. Relative paths of files to read start at its folder. Throws InputError,
/// with the line, for bad syntax, an unknown key or a bad value.
OptionValues read_config(const std::filesystem::path& file);

/// The text of run.toml, from which `read_config` gets the same settings.
std::string settings_file(const Checkpoint& run);

}  // namespace tucana
