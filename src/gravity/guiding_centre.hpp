#pragma once

#include "core/field.hpp"

namespace tucana {

/// The orbit of a point in a field from time 0 on, as polynomials that are made one after another. Each
/// segment's length is a power of two, at most 2^40, of which its start is a multiple. Its second derivative
/// is the field to about 1e-13.
///
/// A cluster is integrated relative to this point, so it need only be smooth and stay near the cluster. The
/// field that it feels is multiplied by 1 - exp(-(r / fade_radius)^4), which takes it through a singular
/// centre.
class GuidingCentre {
 public:
  GuidingCentre(Field field, Vec3 position, Vec3 velocity, double fade_radius);

  const shared::GuidingCentreSegment& segment() const { return segment_; }
  double end() const { return segment_.start + segment_.length; }
  /// `time` lies in the present segment.
  shared::GuidingCentreMotion motion(double time) const {
    return shared::guiding_centre_motion(&segment_, time - segment_.start);
  }
  void next();

 private:
  void begin_segment(double start, double length, Vec3 position, Vec3 velocity);
  /// Whether the present segment's start and length allow a polynomial that is good enough.
  bool fit(Vec3 position, Vec3 velocity);
  Vec3 pull_at(Vec3 x) const;

  Field field_;
  double fade_radius_;
  double pull_at_fade_radius_;
  shared::GuidingCentreSegment segment_{};
};

}  // namespace tucana
