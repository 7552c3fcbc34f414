#pragma once

#include <filesystem>
#include <string>

namespace tucana::text {

/// All of a text file or pipe, as UTF-8 without a byte-order mark. Throws InputError if it cannot be read,
/// is binary, or is beyond the limits.
std::string load(const std::filesystem::path& file);

/// Refuses a file, and says which layouts can be read.
[[noreturn]] void refuse_layout(const std::filesystem::path& file, std::string_view cause);

}  // namespace tucana::text
