#pragma once

#include <array>
#include <string_view>

namespace tucana {

/// Of the pair sums. Double-single holds each coordinate in two floats and does the rest in one.
enum class Precision { automatic, double_precision, double_single, single };

constexpr std::array<std::string_view, 4> precision_names{"auto", "double", "double-single", "single"};

constexpr std::string_view name(Precision precision) { return precision_names[static_cast<int>(precision)]; }

}  // namespace tucana
