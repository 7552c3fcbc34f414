#include "run_driver.hpp"

#include "core/moments.hpp"
#include "declare_options.hpp"
#include "engine/step_design.hpp"
#include "job.hpp"
#include "run_report.hpp"

namespace tucana::app {

void GivenOptions::declare(Command& command, const std::function<bool(const Option&)>& wanted) {
  for (OptionGroup& group : judge_.groups()) {
    command.heading(group.heading);
    for (Option& option : group.options) {
      if (!wanted(option)) continue;
      option.set = [this, name = option.name, judge = option.set](const std::string& text) {
        judge(text);
        values_[name] = text;
      };
      if (option.name == "input") {
        command.argument(option.label, option.help, false, option.set);
      } else if (option.label.empty()) {
        command.flag(option.flag(), option.help, switches_[option.name]);
      } else {
        declare_options(command, {option});
      }
    }
  }
}

OptionValues GivenOptions::values() const {
  OptionValues values = values_;
  for (const auto& [name, on] : switches_) {
    if (on) values[name] = "true";
  }
  return values;
}

RunDriver::RunDriver(const RunSettings& settings, const std::function<bool()>& prefers_cpu,
                     Stopwatch wall_clock, LiveWindow* window)
    : monitor_{.notify = [this](const std::string& message) { progress_.tell(message); },
               .progress = [this](const Checkpoint& run) { progress_.update(run); },
               .stop_requested = [this] { return told_to_stop(); },
               .wall_clock = wall_clock},
      signals_(monitor_.notify),
      team_(settings.devices,
            {.kernel_dir = settings.kernel_dir, .timing = settings.timing, .notify = monitor_.notify},
            other_ranks(), prefers_cpu()),
      window_(window) {}

bool RunDriver::told_to_stop() const {
  return signals_.received() || (other_ranks() != nullptr && other_ranks()->stop_requested());
}

Exit RunDriver::carry_on(Checkpoint run, Simulation& simulation, const RunFolder& folder) {
  const std::string resume = resume_command(folder.path());
  run.note_machine(device().info());
  if (window_ != nullptr) {
    window_->await_opening(device().info());
    monitor_.show = [this](const Checkpoint& now, Engine& moving) {
      return window_->show(now, moving, monitor_.notify);
    };
  }
  tell(run_heading(run));
  if (takes_tree(run.settings.engine(), device().info().is_cpu(),
                 count_sources(*run.simulation.trajectory.first_stars))) {
    tell(team_.size() > 1
             ? "a tree sums the far force, on the first device alone; --far-force direct shares it out"
             : "a tree sums the far force");
  }
  try {
    run = tucana::carry_on(std::move(run), simulation, folder, monitor_);
  } catch (const AccuracyError&) {
    throw;
  } catch (const Error& error) {
    if (!RunFolder::has_checkpoint(folder.path())) throw;
    throw Error("{}\nOnce that is put right, `{}` goes on from the last checkpoint.", error.what(), resume);
  }
  progress_.erase();

  const double error = run.simulation.errors().cluster_energy;
  if (std::abs(error) > run.settings.max_error) {
    tell(fmt::format("warning: no single jump passed --max-error, but the energy error adds up to {:.1e}",
                     error));
  }
  if (!run.is_finished()) {
    tell(fmt::format("stopped by {}; to go on: {}", told_to_stop() ? "a signal" : "--wall-limit", resume));
  }
  fmt::print("{}", run_report(run, {rank_count(), team_.size(), device().timing(), team_.traffic()}));
  if (window_ != nullptr && run.is_finished()) window_->note_finished(folder.path());
  return run.is_finished() ? Exit::done : Exit::stopped;
}

}  // namespace tucana::app
