#include "output/redo_notes.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace tucana {
namespace {

/// Names the stars that probably caused the error.
std::string suspects(const Redo& redo, const Simulation& simulation) {
  const std::vector<StarStep>& steps = redo.shortest_steps;
  if (simulation.settings().engine().scheme == Scheme::leapfrog && steps.size() == 2)
    return fmt::format("closest pair: star {} and star {}", steps[0].id, steps[1].id);
  std::vector<std::string> list(steps.size());
  std::ranges::transform(steps, list.begin(),
                         [](StarStep one) { return fmt::format("star {} ({:.1e})", one.id, one.step); });
  return "shortest steps: " + (list.empty() ? "none taken" : join(list, ", "));
}

/// How the user could ask for steps `factor` times as long.
std::string step_setting(const EngineSettings& settings, double factor) {
  const bool leapfrog = settings.scheme == Scheme::leapfrog;
  return fmt::format("{} below {:.4g}", leapfrog ? "--dt" : "--eta",
                     factor * (leapfrog ? settings.dt : settings.eta));
}

}  // namespace

std::string redo_note(const Redo& redo, const Simulation& simulation) {
  const double step_factor = simulation.state().trajectory.guard.step_factor();
  return fmt::format("{}; redoing that with steps {} times shorter\n  {}; if this recurs, set {}", redo.cause,
                     1 / step_factor, suspects(redo, simulation),
                     step_setting(simulation.settings().engine(), 2 * step_factor));
}

std::string give_up_note(const Redo& redo, const Simulation& simulation, const RunFolder& folder) {
  const EngineSettings settings = simulation.settings().engine();
  std::string note = fmt::format(
      "\nThe {}.\n"
      "The last good state, at t = {:.8g}, is in the checkpoint and in {}.\n"
      "Start a new run from it with {}{}, or with {} --softening.",
      suspects(redo, simulation), simulation.time(), folder.last_good().string(),
      step_setting(settings, 1.0 / (1 << Guard::max_halvings)),
      settings.precision == Precision::double_precision ? "" : ", with --precision double",
      settings.softening == 0 ? "some" : "more");
  if (std::isfinite(redo.jump)) {
    note += fmt::format("\nThe limit is --max-error {}; to accept more: {} --max-error {:.1g}",
                        simulation.settings().max_error, resume_command(folder.path()), 2 * redo.jump);
  }
  return note;
}

}  // namespace tucana
