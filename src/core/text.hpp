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

}  // namespace tucana
