#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace tucana {

/// Macros that a program is compiled with.
using Defines = std::map<std::string, int>;

/// The whole text of a program: the defines, then `file` with its #include "..." lines expanded. A file in
/// `kernel_dir` stands in for the embedded one of the same name, whether or not it lies in the same
/// subfolder.
std::string program_source(const std::string& file, const Defines& defines,
                           const std::filesystem::path& kernel_dir);

/// The embedded sources that `kernel_dir` has files for. Throws InputError if the folder is missing, or has
/// an edited copy of a header that the host shares.
std::vector<std::string> replaced_sources(const std::filesystem::path& kernel_dir);

/// NVIDIA's compiler counts the lines of the whole `source`. This gives its log the file and line of each.
std::string name_places(std::string log, const std::string& source);

}  // namespace tucana
