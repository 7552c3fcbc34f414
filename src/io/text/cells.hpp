#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/star_table.hpp"

/// What the text in one cell of a table means.
namespace tucana::text {

/// A number as C, Fortran or a spreadsheet writes it, NaN and infinity included. The decimal mark may be a
/// comma. Nothing if the cell holds anything else.
std::optional<double> to_number(std::string_view cell);

/// A whole number from 0 up, such as `0000000010` or `1.0e+01`.
std::optional<std::uint64_t> to_whole_number(std::string_view cell);
std::optional<std::uint64_t> to_whole_number(double value);

/// `[pc]` or `(pc)` without its brackets.
std::string_view unbracketed(std::string_view cell);

/// Integers if all cells are; else numbers, with NaN for empty cells, if that loses no digit; else text.
Column::Values to_values(std::span<const std::string_view> cells);

/// With an apostrophe in front where a spreadsheet would see a formula or a number.
std::string guarded(std::string_view text);
/// Undoes `guarded`.
std::string_view unguarded(std::string_view cell);

/// A cell as a message quotes it: cut short, and without control characters.
std::string excerpt(std::string_view cell);

}  // namespace tucana::text
