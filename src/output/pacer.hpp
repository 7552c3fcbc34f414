#pragma once

#include <cstddef>
#include <optional>

namespace tucana {

/// Decides by the wall clock when to write a checkpoint, and when to stop. Every time is in seconds since
/// the process started.
class Pacer {
 public:
  /// Without an `interval`, checkpoints are spaced by what they cost and by what a crash would lose.
  Pacer(double now, std::size_t stars, std::optional<double> interval, std::optional<double> wall_limit);

  /// Call at every pause of the integrator.
  void note_pause(double now);
  /// `saving` is how long the integrator was held up.
  void note_checkpoint(double now, double saving);
  /// How long the latest checkpoint took to write, or 0 if none is done.
  void note_writing(double seconds);

  bool checkpoint_due(double now) const;
  /// Never before the first pause, so that a run gets on however short its limit.
  bool out_of_time(double now) const;

 private:
  double checkpoint_cost() const { return saving_ + writing_; }

  std::optional<double> interval_, wall_limit_;
  double start_, last_pause_, last_checkpoint_;
  double longest_stretch_ = 0;
  double saving_ = 0, writing_;
};

}  // namespace tucana
