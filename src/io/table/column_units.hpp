#pragma once

#include "io/table/table.hpp"

namespace tucana::table {

/// What the numbers of each role that is a quantity are multiplied by.
using Scales = std::array<double, index(Role::id)>;

/// The units that the table states for all its columns; nothing if it does not, or if they are not
/// understood.
std::optional<Units> units_of_whole(const Table& table);

/// Gives the stars the units and the time that the table states, and returns what brings each column to those
/// units. Where only some columns have a unit, the rest are in the units of the whole table, or else in those
/// of the request; with neither, that is an InputError.
Scales settle_units(Input& input, const Table& table, const Request& request);

}  // namespace tucana::table
