#pragma once

#include "io/read.hpp"
#include "io/text/preamble.hpp"

namespace tucana::text {

/// Reads the first frame that NEMO's `stoa` wrote, as the columns m x y z vx vy vz. `header` has the lines
/// with the number of stars, the number of dimensions and the time.
std::vector<Column::Values> read_nemo_blocks(Input& input, const std::vector<NumberLine>& header);

}  // namespace tucana::text
