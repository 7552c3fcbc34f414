#pragma once

#include <optional>
#include <utility>

#include "core/star_table.hpp"

namespace tucana {

/// Returns the rows of a star with mass and of another at the same point, the lesser first. Without softening
/// the force between them is infinite.
std::optional<std::pair<std::size_t, std::size_t>> find_coincident_stars(const StarTable& stars);

/// Throws InputError, which names them by ID, if there are such stars.
void refuse_coincident_stars(const StarTable& stars);

}  // namespace tucana
