#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace tucana::view {

/// Which snapshot of a recording is wanted. It stops at the last.
class Playhead {
 public:
  /// Plays for about ten seconds, unless that would be too slow or too fast to watch.
  explicit Playhead(std::size_t count)
      : last_(count - 1), per_second_(std::clamp(static_cast<double>(count) / 10, 2.0, 30.0)) {}

  std::size_t index() const { return index_; }
  std::size_t count() const { return last_ + 1; }
  double share() const { return static_cast<double>(index_) / static_cast<double>(last_); }
  bool is_playing() const { return playing_ && index_ < last_; }
  double per_second() const { return per_second_; }

  void play_on() { ++index_; }
  /// From the last snapshot, it plays again from the first.
  void toggle() {
    playing_ = !is_playing();
    if (playing_ && index_ == last_) index_ = 0;
  }
  void change_pace(double factor) { per_second_ = std::clamp(factor * per_second_, 0.25, 120.0); }

  // These pause.
  void go_to(std::size_t index) {
    index_ = std::min(index, last_);
    playing_ = false;
  }
  void step_back() { go_to(index_ > 0 ? index_ - 1 : 0); }
  void step_on() { go_to(index_ + 1); }
  void scrub(double share) { go_to(std::lround(share * static_cast<double>(last_))); }

 private:
  std::size_t index_ = 0, last_;
  double per_second_;
  bool playing_ = true;
};

}  // namespace tucana::view
