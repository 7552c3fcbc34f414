#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "parallel/shares.hpp"

namespace tucana::grape {

using Triple = double[3];

/// An array from element `first` on; null stays null.
template <class T>
T* from(T* array, int first) {
  return array == nullptr ? nullptr : array + first;
}

/// The caller's arrays for one force call. Those that the order lacks are null.
struct Targets {
  int count = 0;
  const int* ids = nullptr;
  std::array<const Triple*, 3> motion{};  ///< position, velocity, acceleration
  double softening2 = 0;
  const double* own_softening2 = nullptr;  ///< one for each target, in place of `softening2`

  Targets part(Share share) const {
    const int k = share.first;
    return {share.count,
            from(ids, k),
            {from(motion[0], k), from(motion[1], k), from(motion[2], k)},
            softening2,
            from(own_softening2, k)};
  }
};

/// Where the caller wants the results. Those that it does not want are null.
struct Results {
  int count = 0;
  std::array<Triple*, 3> force{};  ///< acceleration, jerk, snap
  double* potential = nullptr;     ///< negative
  int* nearest_id = nullptr;       ///< -1 if there is no other source
  double* nearest_distance2 = nullptr;

  /// As much of the share as is wanted.
  Results part(Share share) const {
    const int k = std::min(share.first, count);
    return {std::min(share.count, count - k),
            {from(force[0], k), from(force[1], k), from(force[2], k)},
            from(potential, k),
            from(nearest_id, k),
            from(nearest_distance2, k)};
  }
};

struct NeighbourList {
  int count = 0;
  std::vector<int> members;  ///< empty if they did not fit
};

}  // namespace tucana::grape
