#include "run/setback.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace tucana {
namespace {

std::string step_list(const std::vector<StarStep>& steps) {
  std::vector<std::string> list(steps.size());
  std::ranges::transform(steps, list.begin(),
                         [](StarStep one) { return fmt::format("star {} ({:.1e})", one.id, one.step); });
  return list.empty() ? "none taken" : join(list, ", ");
}

/// How the user could ask for steps `factor` times as long.
std::string step_setting(const EngineSettings& settings, double factor) {
  const bool leapfrog = settings.scheme == Scheme::leapfrog;
  return fmt::format("{} below {:.4g}", leapfrog ? "--dt" : "--eta",
                     factor * (leapfrog ? settings.dt : settings.eta));
}

}  // namespace

std::string Setback::row(double time, double step_factor) const {
  const auto id = [&](std::size_t k) { return k < shortest.size() ? std::to_string(shortest[k].id) : ""; };
  return fmt::format("{},{},{},{},{},{}\n", time, jump, step_factor, id(0), id(1),
                     shortest.empty() ? "" : fmt::format("{}", shortest.front().step));
}

std::string Setback::redo_note(const EngineSettings& settings, double step_factor) const {
  return fmt::format(
      "{}; redoing that with steps {} times shorter\n  shortest steps: {}; if this recurs, set {}", cause,
      1 / step_factor, step_list(shortest), step_setting(settings, 2 * step_factor));
}

std::string Setback::give_up_note(const EngineSettings& settings, const JumpLimits& limits, double good_time,
                                  const RunFolder& folder) const {
  std::string note = fmt::format(
      "{}, even with steps {} times shorter.\n"
      "The shortest steps: {}.\n"
      "The last good state, at t = {:.8g}, is in the checkpoint and in {}.\n"
      "Start a new run from it with this run's options, but with {}{}, or with {} --softening.",
      cause, 1 << Guard::max_halvings, step_list(shortest), good_time, folder.last_good().string(),
      step_setting(settings, 1.0 / (1 << Guard::max_halvings)),
      settings.precision == Precision::double_precision ? "" : ", with --precision double",
      settings.softening == 0 ? "some" : "more");
  if (std::isfinite(jump)) {
    note += fmt::format("\nThe limit is --max-error {}; to accept more: {} --max-error {:.1g}",
                        limits.give_up, resume_command(folder.path()), 2 * jump);
  }
  return note;
}

}  // namespace tucana
