#pragma once

#include <cstddef>

namespace tucana::shared {

// Sources and partial sums are laid out by the kernels, according to precision and device. The host sees
// only their bytes, under types that tell them apart.
enum class Piece : unsigned char {};
enum class SumScalar : unsigned char {};

}  // namespace tucana::shared
