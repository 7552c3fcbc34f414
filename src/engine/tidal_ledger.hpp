#pragma once

#include "engine/step_buffers.hpp"

namespace tucana {

/// What the tide in a guided frame has done to the stars, from the sums of kernels/fields/field.cl. In any
/// other frame it is nothing.
class TidalLedger {
 public:
  explicit TidalLedger(StepBuffers& buffers) : buffers_(buffers) {}

  /// After the device has started afresh, when the work so far was `work`.
  void open(double work);
  /// Up to the end of a longest step, or up to the last sample.
  double work(const SubsystemTable& table, bool to_the_sample);

  /// Returns the mean velocity that the tide does not explain, for stars that were sampled at `since_sync`.
  Vec3 excess_velocity(const StarTable& stars, const SubsystemTable& table, double since_sync);

  // At the end of a longest step.

  /// Takes out the momentum that the tide does not explain. The errors of the pair forces give the stars a
  /// little, which a speed of hundreds of times their own would turn into a visible energy.
  void restore_momentum();
  /// Accepts the present momentum, after stars have left.
  void accept_momentum();

  void save(const StateWriter& file) const;
  void restore(const StateReader& file);

 private:
  bool is_idle() const { return buffers_.tidal_work.size() == 0; }
  /// The stars' momentum, less all that the tide has given.
  Vec3 own_momentum(std::span<const shared::StoredMotion> motions);

  StepBuffers& buffers_;
  double earlier_work_ = 0;
  Vec3 momentum_;  ///< what own_momentum() should be
};

}  // namespace tucana
