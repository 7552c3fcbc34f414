#pragma once

#include <vector>

namespace tucana {

/// The times of a run's snapshots.
struct Schedule {
  double start = 0;
  double every = 0;  ///< 0 for none between the start and the end
  /// The times at which the run ended before it was extended, then its present end.
  std::vector<double> ends;
  bool backwards = false;  ///< whether the times fall

  double end() const { return ends.back(); }
  /// The first snapshot time after `time`, which must be before the end.
  double next_after(double time) const;
  /// Ends at `until`, for a run whose last snapshot is at `reached`. Ends already passed keep theirs.
  void move_end(double until, double reached);
};

}  // namespace tucana
