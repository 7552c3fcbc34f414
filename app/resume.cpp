#include <set>

#include "commands.hpp"
#include "device/choice.hpp"
#include "ensemble/roster.hpp"
#include "job.hpp"
#include "run_driver.hpp"
#include "run_report.hpp"
#include "seeds.hpp"

namespace tucana::app {
namespace {

/// What may differ between the legs of a run.
bool can_change(const Option& option) {
  static const std::set<std::string> names{"until",      "max-error",  "device",
                                           "kernel-dir", "wall-limit", "checkpoint-every",
                                           "json",       "timing",     "stop-at"};
  return names.contains(option.name);
}

void tell_of_changes(const Checkpoint& run, const DeviceInfo& device) {
  if (run.device == device.name && run.driver == device.driver && run.program_version == TUCANA_VERSION)
    return;
  tell(
      fmt::format("note: the checkpoint is from tucana {} on {} (driver {}). The run goes on just as "
                  "accurately here, but its bits will differ from an unbroken run's",
                  run.program_version, run.device, run.driver));
}

/// A cluster that has dwindled on a GPU stays there, so that it has the bits of an unbroken run.
bool suits_cpu(const Checkpoint& run) {
  const auto had_the_run = [&](const DeviceInfo& device) {
    return !device.is_cpu() && device.name == run.device;
  };
  return run.simulation.stars_left() < least_stars_for_gpu &&
         std::ranges::none_of(list_devices(), had_the_run);
}

Exit resume(const std::filesystem::path& path, const OptionValues& changes, LiveWindow* window) {
  const Stopwatch wall_clock;
  const RunFolder folder = RunFolder::open(path, tell);
  Checkpoint run = read_checkpoint(folder, tell);
  const bool was_at_end = run.is_at_end();
  run.settings.out = path;
  run.change_settings(changes);
  if (was_at_end && run.is_at_end()) {
    tell("this run is already finished; a later --until extends it");
    fmt::print("{}", run_report(run, {.ranks = rank_count()}));
    return Exit::done;
  }

  const auto prefers_cpu = [&run] { return suits_cpu(run); };
  RunDriver driver(run.settings, prefers_cpu, wall_clock, window);
  tell_of_changes(run, driver.device().info());
  Simulation simulation(std::move(run.simulation), run.settings, engines_on(driver.device()));
  run.simulation = simulation.state();
  return driver.carry_on(std::move(run), simulation, folder);
}

}  // namespace

void add_resume(CLI::App& program) {
  struct Arguments {
    GivenOptions options;
    OptionValues of_ensemble;
    std::filesystem::path folder;
    bool view = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command(program, "resume", "Continue or extend a run, with the settings that it had");
  command.argument("DIR", "The folder of a run, or of an ensemble", true,
                   [=](const std::string& text) { arguments->folder = text; });
  add_view_flag(command, arguments->view);
  arguments->options.declare(command, can_change);
  declare_seed_options(command, arguments->of_ensemble, false);
  command.footer("Examples:\n  tucana resume tucana-run\n  tucana resume cluster --until 200Myr");
  command.action([=] {
    OptionValues changes = arguments->options.values();
    changes.merge(arguments->of_ensemble);
    if (Roster::is_in(arguments->folder)) {
      if (arguments->view) throw InputError("--view is for a single run");
      return resume_members(arguments->folder, changes);
    }
    if (changes.contains("at-once")) throw InputError("--at-once is for the folder of an ensemble");
    changes = gather_ranks("resume " + arguments->folder.string(), changes);
    return with_window(arguments->view,
                       [&](LiveWindow* window) { return resume(arguments->folder, changes, window); });
  });
}

}  // namespace tucana::app
