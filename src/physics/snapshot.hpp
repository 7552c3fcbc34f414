#pragma once

#include <vector>

#include "core/star_table.hpp"

namespace tucana {

/// All stars at one time, with every member of a binary or multiple at its own place.
struct Snapshot {
  StarTable stars;
  std::vector<double> potential;  ///< at each star, from all the others
  /// For each star, the ID of the first star of the binary or hierarchy that holds it, or else its own.
  std::vector<std::uint64_t> subsystem;
};

}  // namespace tucana
