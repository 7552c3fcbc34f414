#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#include "core/field.hpp"

namespace tucana {

/// What a field component holds that changes from one stretch of time to the next: the path of its centre, or
/// its table. The pieces are numbered in order of time, and together they cover all times. Times are the
/// user's.
class FieldTimeline {
 public:
  virtual ~FieldTimeline() = default;

  virtual std::ptrdiff_t piece_at(double time) const = 0;
  /// The times at which the piece starts and ends.
  virtual std::pair<double, double> span(std::ptrdiff_t piece) const = 0;
  virtual void load(std::ptrdiff_t piece, shared::FieldComponent& component) const = 0;
};

/// The orbit in `host` of a test particle that is at `body` at the time `epoch`. It is integrated, in either
/// direction, as far as it is asked for. Several threads may use it at once.
std::shared_ptr<const FieldTimeline> orbit_timeline(const Field& host, const Body& body, double epoch);

struct TensorRow {
  double time;
  std::array<double, 6> tensor;  ///< xx, xy, xz, yy, yz and zz
};

/// The natural cubic spline through at least two rows, whose times rise.
std::shared_ptr<const FieldTimeline> tensor_timeline(std::vector<TensorRow> rows);

}  // namespace tucana
