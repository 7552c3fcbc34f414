#pragma once

#include <array>
#include <vector>

namespace tucana::grape {

using Triple = double[3];

/// The caller's arrays for one force call. Those that the order lacks are null.
struct Targets {
  int count = 0;
  const int* ids = nullptr;
  std::array<const Triple*, 3> motion{};  ///< position, velocity, acceleration
  double softening2 = 0;
  const double* own_softening2 = nullptr;  ///< one for each target, in place of `softening2`
};

/// Where the caller wants the results. Those that it does not want are null.
struct Results {
  int count = 0;
  std::array<Triple*, 3> force{};  ///< acceleration, jerk, snap
  double* potential = nullptr;     ///< negative
  int* nearest_id = nullptr;       ///< -1 if there is no other source
  double* nearest_distance2 = nullptr;
};

struct NeighbourList {
  int count = 0;
  std::vector<int> members;  ///< empty if they did not fit
};

}  // namespace tucana::grape
