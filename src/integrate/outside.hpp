#pragma once

#include <optional>

#include "gravity/guide.hpp"
#include "integrate/frame.hpp"
#include "step_state.h"

namespace tucana {

/// The world outside the stars, in the integrator's frame: the field, and the path of the stars' origin. That
/// is a straight line without a field, and otherwise the guiding centre's or the field's own centre.
class Outside {
 public:
  Outside(Field field, const Frame& frame);

  const Field& field() const { return field_; }
  /// Nothing unless the frame is guided.
  const shared::GuideSegment* segment() const { return guide_ ? &guide_->segment() : nullptr; }
  /// The time up to which the present segment serves.
  double horizon() const { return guide_ ? guide_->end() : INFINITY; }

  /// Makes the first segment that reaches `time` the present one. It may go back as far as the mark.
  void go_to(double time);
  void mark() { marked_ = guide_; }

  // At a time of the present segment.

  shared::GuideMotion origin(double time) const;
  /// Their potential energy in the field as the moving origin sees it (see kernels/field.cl), and the kinetic
  /// energy of their centre of mass.
  double energy_of(const Particles& bodies, double time) const;
  /// As shared::field_pull().
  double pull_at(Vec3 x, double size, double time) const;
  /// With those that depend on the present segment.
  shared::Parameters complete(shared::Parameters parameters) const;

 private:
  Field field_;
  Body start_;
  std::optional<GuidingCentre> guide_, marked_;
};

}  // namespace tucana
