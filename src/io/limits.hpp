#pragma once

#include <cstddef>

/// Input beyond these is refused before any time or memory is spent on it.
namespace tucana::limits {

constexpr std::size_t stars = 100'000'000;
constexpr std::size_t columns = 1000;
constexpr std::size_t line_bytes = std::size_t{1} << 20;
constexpr std::size_t text_file_bytes = std::size_t{32} << 30;
constexpr std::size_t lines_above_table = 1000;  ///< not counting comments

/// An HDF5 dataset may claim this many bytes, plus `compression` times what the file stores of it.
constexpr std::size_t unstored_bytes = std::size_t{64} << 20;
constexpr std::size_t compression = 2000;

}  // namespace tucana::limits
