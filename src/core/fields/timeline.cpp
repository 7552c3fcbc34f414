#include "core/fields/timeline.hpp"

#include <algorithm>
#include <mutex>

#include "core/errors.hpp"
#include "core/guiding_centre.hpp"

namespace tucana {
namespace {

using shared::GuidingCentreSegment;

/// The segments of an orbit on one side of its epoch, in the time that has passed since then.
class HalfOrbit {
 public:
  HalfOrbit(Field field, Vec3 position, Vec3 velocity)
      : centre_(std::move(field), position, velocity, negligible_fade_radius(position)),
        segments_{centre_.segment()} {}

  const GuidingCentreSegment& segment(std::size_t index) {
    while (segments_.size() <= index) extend();
    return segments_[index];
  }

  std::size_t index_at(double elapsed) {
    while (centre_.end() <= elapsed) extend();
    return std::ranges::upper_bound(segments_, elapsed, {}, &GuidingCentreSegment::start) -
           segments_.begin() - 1;
  }

 private:
  void extend() {
    if (segments_.size() == most_orbit_segments)
      throw InputError("a moving field cannot be followed for more than a time of {:g}", centre_.end());
    centre_.next();
    segments_.push_back(centre_.segment());
  }

  GuidingCentre centre_;
  std::vector<GuidingCentreSegment> segments_;
};

/// Pieces from 0 up lie after the epoch, and those from -1 down lie before it.
class OrbitTimeline final : public FieldTimeline {
 public:
  OrbitTimeline(const Field& host, const Body& body, double epoch)
      : epoch_(epoch),
        after_(host.scaled(1, 1, epoch), body.position, body.velocity),
        before_(host.scaled(1, -1, epoch), body.position, -body.velocity) {}

  std::ptrdiff_t piece_at(double time) const override {
    const std::scoped_lock lock(mutex_);
    if (time >= epoch_) return static_cast<std::ptrdiff_t>(after_.index_at(time - epoch_));
    return -1 - static_cast<std::ptrdiff_t>(before_.index_at(epoch_ - time));
  }

  std::pair<double, double> span(std::ptrdiff_t piece) const override {
    const GuidingCentreSegment segment = segment_of(piece);
    const double near = segment.start, far = segment.start + segment.length;
    return piece >= 0 ? std::pair(epoch_ + near, epoch_ + far) : std::pair(epoch_ - far, epoch_ - near);
  }

  void load(std::ptrdiff_t piece, shared::FieldComponent& component) const override {
    const double sign = piece >= 0 ? 1 : -1;
    component.path = segment_of(piece);
    component.path.start = epoch_ + sign * component.path.start;
    component.path.length *= sign;
  }

 private:
  GuidingCentreSegment segment_of(std::ptrdiff_t piece) const {
    const std::scoped_lock lock(mutex_);
    return piece >= 0 ? after_.segment(piece) : before_.segment(-1 - piece);
  }

  double epoch_;
  mutable std::mutex mutex_;
  mutable HalfOrbit after_, before_;
};

/// Piece k lies between rows k and k + 1. The first and the last also serve beyond the table.
class TensorTimeline final : public FieldTimeline {
 public:
  /// Solves the tridiagonal system for the spline's second derivatives, which are zero at both ends.
  explicit TensorTimeline(std::vector<TensorRow> rows) : rows_(std::move(rows)), curvature_(rows_.size()) {
    std::vector<double> upper(rows_.size());
    for (std::size_t k = 1; k + 1 < rows_.size(); ++k) {
      const double pivot = 2 * (length(k - 1) + length(k)) - length(k - 1) * upper[k - 1];
      upper[k] = length(k) / pivot;
      for (std::size_t i = 0; i < 6; ++i)
        curvature_[k][i] =
            (6 * (slope(k, i) - slope(k - 1, i)) - length(k - 1) * curvature_[k - 1][i]) / pivot;
    }
    for (std::size_t k = rows_.size() - 2; k > 0; --k) {
      for (std::size_t i = 0; i < 6; ++i) curvature_[k][i] -= upper[k] * curvature_[k + 1][i];
    }
  }

  std::ptrdiff_t piece_at(double time) const override {
    const auto after = std::ranges::upper_bound(rows_, time, {}, &TensorRow::time) - rows_.begin();
    return std::clamp<std::ptrdiff_t>(after - 1, 0, last_piece());
  }

  std::pair<double, double> span(std::ptrdiff_t piece) const override {
    return {piece == 0 ? -HUGE_VAL : rows_[piece].time,
            piece == last_piece() ? HUGE_VAL : rows_[piece + 1].time};
  }

  void load(std::ptrdiff_t piece, shared::FieldComponent& component) const override {
    const double h = length(piece);
    shared::TensorShape shape{rows_.front().time, rows_.back().time, rows_[piece].time, h};
    for (std::size_t i = 0; i < 6; ++i) {
      const double here = curvature_[piece][i], next = curvature_[piece + 1][i];
      const std::array cubic{rows_[piece].tensor[i], slope(piece, i) - h * (2 * here + next) / 6, here / 2,
                             (next - here) / (6 * h)};
      std::ranges::copy(cubic, shape.coefficient[i]);
    }
    component.shape.tensor = shape;
  }

 private:
  std::ptrdiff_t last_piece() const { return std::ssize(rows_) - 2; }
  double length(std::size_t piece) const { return rows_[piece + 1].time - rows_[piece].time; }
  double slope(std::size_t piece, std::size_t i) const {
    return (rows_[piece + 1].tensor[i] - rows_[piece].tensor[i]) / length(piece);
  }

  std::vector<TensorRow> rows_;
  std::vector<std::array<double, 6>> curvature_;
};

}  // namespace

std::shared_ptr<const FieldTimeline> orbit_timeline(const Field& host, const Body& body, double epoch) {
  return std::make_shared<OrbitTimeline>(host, body, epoch);
}

std::shared_ptr<const FieldTimeline> tensor_timeline(std::vector<TensorRow> rows) {
  return std::make_shared<TensorTimeline>(std::move(rows));
}

}  // namespace tucana
