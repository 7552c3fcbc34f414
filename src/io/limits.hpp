#pragma once

#include <cstddef>

/// Input beyond these is refused before any time or memory is spent on it.
namespace tucana::limits {

constexpr std::size_t stars = 100'000'000;
constexpr std::size_t columns = 1000;
constexpr std::size_t line_bytes = std::size_t{1} << 20;
constexpr std::size_t file_bytes = std::size_t{32} << 30;  ///< unpacked, in any format but HDF5
constexpr std::size_t lines_above_table = 1000;            ///< not counting comments

/// All that is read from an HDF5 or a gzipped file may take this many bytes, plus `compression` times the
/// file's size.
constexpr std::size_t unstored_bytes = std::size_t{256} << 20;
constexpr std::size_t compression = 100;

}  // namespace tucana::limits
