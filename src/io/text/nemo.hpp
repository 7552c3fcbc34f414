#pragma once

#include "io/read.hpp"
#include "io/text/preamble.hpp"

namespace tucana::text {

/// NEMO's and Barnes's layout. The first three lines of `header` give N, the number of dimensions and the
/// time; N masses, N positions and N velocities follow.
void read_nemo_blocks(Input& input, const std::vector<NumberLine>& header);

}  // namespace tucana::text
