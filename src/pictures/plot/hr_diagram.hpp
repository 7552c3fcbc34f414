#pragma once

#include "core/star_table.hpp"
#include "pictures/plot/figure.hpp"

namespace tucana {

/// The Hertzsprung-Russell diagram of stars that have types, luminosities and temperatures. It has no series
/// if none of them shines.
Panel hr_diagram(const StarTable& stars);

}  // namespace tucana
