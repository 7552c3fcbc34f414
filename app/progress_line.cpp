#include "progress_line.hpp"

#include <cmath>
#include <utility>

namespace tucana::app {

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.3g} s", seconds);
  if (seconds >= 48 * 3600) return fmt::format("{:.3g} days", seconds / 86400);
  const auto whole = static_cast<int>(seconds);
  return whole < 3600 ? fmt::format("{} min {} s", whole / 60, whole % 60)
                      : fmt::format("{} h {} min", whole / 3600, whole / 60 % 60);
}

void ProgressLine::update(const Checkpoint& run) {
  const Point now{clock_.seconds(), run.tally().time};
  if (!older_) {
    older_ = newer_ = now;
    start_ = now.wall;
  } else if (due()) {
    const Schedule& schedule = run.schedule;
    const double percent = 100 * (now.time - schedule.start) / (schedule.end() - schedule.start);
    show(fmt::format(
        "t = {:.6g} of {:.6g} ({:.0f}%){}{}", now.time, schedule.end(), std::floor(percent),
        run.has_errors() ? fmt::format("  energy error {:.1e}", run.simulation.errors().cluster_energy) : "",
        time_left(now, schedule.end())));
  }
}

std::string ProgressLine::time_left(Point now, double end) {
  const Point from = older_.value_or(now);
  if (now.wall - newer_.wall > (now.wall - start_) / 4) older_ = std::exchange(newer_, now);
  const double left = (end - now.time) * (now.wall - from.wall) / (now.time - from.time);
  if (!(left >= 0 && std::isfinite(left))) return "";
  return fmt::format("  {} left", duration_text(std::ceil(left)));
}

}  // namespace tucana::app
