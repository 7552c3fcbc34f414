#pragma once

#include "core/particles.hpp"

namespace tucana {

/// The integrator's own coordinates, in which G = 1 and the system has a size and a crossing time of order 1,
/// so that no float overflows. The scales are powers of two and cost no digit. The origin is moved, and set
/// in motion, only if the stars are far from it or fast.
class Frame {
 public:
  Frame(const Particles& stars, double softening);

  /// The stars in this frame, at time 0.
  Particles inward(const Particles& stars) const;
  double length_inward(double length) const { return length / length_; }
  double duration_inward(double duration) const { return duration / time_; }
  double time_inward(double time) const { return (time - start_) / time_; }

  double length_outward(double length) const { return length * length_; }
  double duration_outward(double duration) const { return duration * time_; }
  double time_outward(double time) const { return start_ + time * time_; }
  /// `time` is the user's.
  Vec3 position_outward(Vec3 x, double time) const {
    return length_ * x + (origin_ + (time - start_) * drift_);
  }
  Vec3 velocity_outward(Vec3 v) const { return speed() * v + drift_; }
  double potential_outward(double potential) const { return potential * speed() * speed(); }
  double energy_outward(double energy) const { return potential_outward(energy) / mass_inward_; }

  bool is_shifted() const { return origin_ != Vec3{} || drift_ != Vec3{}; }

 private:
  double speed() const { return length_ / time_; }

  double start_;
  Vec3 origin_, drift_;
  double length_ = 1, time_ = 1;
  double mass_inward_ = 1;
};

}  // namespace tucana
