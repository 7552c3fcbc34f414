#include "output/pacer.hpp"

#include <algorithm>

namespace tucana {
namespace {

/// Until one was timed: 1 kB a star at 200 MB/s.
constexpr double guessed_writing_per_star = 5e-6;
constexpr double max_checkpoint_share = 0.02;

}  // namespace

Pacer::Pacer(double now, std::size_t stars, std::optional<double> interval, std::optional<double> wall_limit)
    : interval_(interval),
      wall_limit_(wall_limit),
      start_(now),
      last_pause_(now),
      last_checkpoint_(now),
      writing_(guessed_writing_per_star * static_cast<double>(stars)) {}

void Pacer::note_pause(double now) {
  longest_stretch_ = std::max(longest_stretch_, now - last_pause_);
  last_pause_ = now;
}

void Pacer::note_checkpoint(double now, double saving) {
  last_checkpoint_ = now;
  saving_ = saving;
}

void Pacer::note_writing(double seconds) {
  if (seconds > 0) writing_ = seconds;
}

bool Pacer::checkpoint_due(double now) const {
  // A crash loses a tenth of the work so far, or ten minutes.
  const double bearable_loss = std::clamp((now - start_) / 10, 1.0, 600.0);
  const double affordable = checkpoint_cost() / max_checkpoint_share;
  return now - last_checkpoint_ >= interval_.value_or(std::max(bearable_loss, affordable));
}

bool Pacer::out_of_time(double now) const {
  if (!wall_limit_ || last_pause_ == start_) return false;
  // One more stretch, then a checkpoint, perhaps behind one that is still being written.
  const double needed = 1.5 * longest_stretch_ + 2 * checkpoint_cost() + std::min(0.02 * *wall_limit_, 30.0);
  return now + needed >= *wall_limit_;
}

}  // namespace tucana
