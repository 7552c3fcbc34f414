#pragma once

#include <optional>

#include "engine/frame.hpp"
#include "gravity/guiding_centre.hpp"
#include "shared/step_state.h"

namespace tucana {

/// The world outside the stars, in the engine's frame: the field, and the path of the stars' origin. That
/// is a straight line without a field, and otherwise the guiding centre's or the field's own centre.
class ExternalFrame {
 public:
  ExternalFrame(Field field, const Frame& frame);

  const Field& field() const { return field_; }
  /// Nothing unless the frame is guided.
  const shared::GuidingCentreSegment* segment() const {
    return guiding_centre_ ? &guiding_centre_->segment() : nullptr;
  }
  /// The time up to which the present segment serves.
  double horizon() const { return guiding_centre_ ? guiding_centre_->end() : INFINITY; }

  /// Makes the first segment that reaches `time` the present one. It may go back as far as the mark.
  void go_to(double time);
  void mark() { marked_ = guiding_centre_; }

  // At a time of the present segment.

  shared::GuidingCentreMotion origin(double time) const;
  /// Their potential energy in the field as the moving origin sees it (see kernels/fields/field.cl), and the
  /// kinetic energy of their centre of mass.
  double energy_of(const StarTable& bodies, double time) const;
  /// As shared::field_pull().
  double pull_at(Vec3 x, double size, double time) const;
  /// With those that depend on the present segment.
  shared::Parameters complete(shared::Parameters parameters) const;

 private:
  Field field_;
  Body start_;
  std::optional<GuidingCentre> guiding_centre_, marked_;
};

}  // namespace tucana
