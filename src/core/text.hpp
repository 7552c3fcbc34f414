#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tucana {

/// With A to Z in lower case.
std::string lower_case(std::string_view text);

/// Without blanks and tabs at either end.
std::string_view trimmed(std::string_view text);

/// The trimmed pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The pieces with separators between them.
std::string join(const std::vector<std::string>& pieces, std::string_view separator);

/// As one word of a shell command: in quotes if it needs them.
std::string shell_word(std::string_view text);

}  // namespace tucana
