#pragma once

#include "io/read.hpp"

/// The messages for files that tucana does not read.
namespace tucana {

/// Throws InputError if the file's first bytes are those of a format that is known but not read. The message
/// names the format, and gives the command or the line of Python that converts the file.
void refuse_foreign_format(const Input& input, std::string_view start);

/// Throws InputError for a file that pandas wrote with `to_hdf`.
[[noreturn]] void refuse_pandas_store(const Input& input);

/// Throws InputError with `cause`, and with what can be read.
[[noreturn]] void refuse_layout(const Input& input, std::string_view cause);

}  // namespace tucana
