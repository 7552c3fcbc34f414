#pragma once

#include <optional>

#include "io/text/table.hpp"

namespace tucana::text {

/// The units that the columns' names state, if any; sets the scales of `table` that bring every column to
/// them. Where only some columns have a unit, the rest are in `fallback`; without one that is an InputError.
std::optional<Units> settle_column_units(Table& table, const std::optional<Units>& fallback);

}  // namespace tucana::text
