#pragma once

#include <cstdint>
#include <string_view>

namespace tucana {

/// A finite number that fills all of `text`. Throws InputError otherwise.
double parse_real(std::string_view text);

/// A decimal whole number from 0 up, also written as `1e6`. Throws InputError otherwise.
std::uint64_t parse_count(std::string_view text);

}  // namespace tucana
