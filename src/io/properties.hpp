#pragma once

#include <string>

#include "core/star_table.hpp"

namespace tucana {

/// The unit of a property, as a column's name states it; empty for a pure number.
std::string unit_name(const StarProperty& property, const Units& units);

/// Turns each extra column that has the name of an optional property into that property, if its unit and its
/// values suit it. Any other column of such a name means something else, and stays an extra one.
void adopt_properties(StarTable& stars);

}  // namespace tucana
