#pragma once

#include "pictures/view/sky.hpp"

namespace tucana::view {

/// Looks at a target from a distance. Lengths are in the stars' units and frame.
class Camera {
 public:
  struct Axes {
    Vec3 right, up, towards_eye;
  };

  /// Throws InputError if a length has a unit and the stars have none.
  Camera(const Settings& settings, const Sky& sky);

  /// Call with each new sky. The density centre jitters from one to the next, so within a `film` it is
  /// smoothed over a crossing time; otherwise the camera jumps right to it.
  void track(const Sky& sky, bool film);
  /// Turning it on also undoes any panning.
  void set_following(bool following);

  /// In degrees.
  void turn(double yaw, double pitch);
  /// In spans.
  void pan(double right, double up);
  void zoom(double magnification);

  bool is_following() const { return following_; }
  Vec3 target() const { return following_ ? centre_ + offset_ : offset_; }
  /// The length across the picture's shorter side, at the target's distance.
  double span() const { return span_; }
  Axes axes() const;

 private:
  double yaw_ = 0, pitch_ = 0;
  double span_, natural_span_;
  bool following_;
  Vec3 offset_;  ///< of the target, from the centre if that is followed and else from the origin
  Vec3 centre_, centre_velocity_, centre_pull_;
  double time_ = 0;
};

}  // namespace tucana::view
