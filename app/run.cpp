#include "commands.hpp"
#include "device/choice.hpp"
#include "job.hpp"
#include "output/config.hpp"
#include "output/start.hpp"
#include "run_driver.hpp"
#include "seeds.hpp"

namespace tucana::app {
namespace {

Exit run(const OptionValues& command_line, const OptionValues& config, LiveWindow* window) {
  const Stopwatch wall_clock;
  RunSettings settings = choose_settings(command_line, config);
  RunFolder::check(settings.out, settings.overwrite, settings.input);
  Input input = prepare_run(settings, tell);
  const std::size_t stars = settings.input.empty() ? rough_star_count(settings) : input.stars.size();
  const auto has_few_stars = [stars] { return stars < least_stars_for_gpu; };
  RunDriver driver(settings, has_few_stars, wall_clock, window);
  Simulation simulation = start_run(settings, std::move(input), driver.device(), tell);

  if (driver.told_to_stop() && RunFolder::has_checkpoint(settings.out)) {
    throw Error("stopped before the start; the run in {} was not replaced", settings.out.string());
  }
  // Only now, so that a run which cannot start neither leaves a folder nor removes an earlier run.
  const RunFolder folder = RunFolder::create(settings.out, settings.overwrite, tell);
  return driver.carry_on(Checkpoint::at_start(std::move(settings), simulation.state()), simulation, folder);
}

}  // namespace

void add_run(CLI::App& program) {
  struct Arguments {
    GivenOptions options;
    OptionValues of_ensemble;
    std::filesystem::path config;
    bool view = false;
  };
  const auto arguments = std::make_shared<Arguments>();
  Command command(program, "run", "Simulate the stars of a file or a model, and write a run folder");
  command.option("--config", "FILE", "These options as TOML, such as a run.toml; the command line wins",
                 [=](const std::string& text) { arguments->config = text; });
  add_view_flag(command, arguments->view);
  arguments->options.declare(command, [](const Option& /*option*/) { return true; });
  declare_seed_options(command, arguments->of_ensemble, true);
  command.footer(
      "Examples:\n"
      "  tucana run --model plummer -n 1000 --until 10 --every 1\n"
      "  tucana run cluster.csv --units Msun,pc,km/s --until 100Myr --every 5Myr -o cluster");
  command.action([=] {
    OptionValues options = arguments->options.values();
    options.merge(arguments->of_ensemble);
    const OptionValues config = arguments->config.empty() ? OptionValues() : read_config(arguments->config);
    if (options.contains("seeds") || config.contains("seeds")) {
      if (arguments->view) throw InputError("--view is for a single run");
      return run_seeds(options, config);
    }
    if (options.contains("at-once") || config.contains("at-once"))
      throw InputError("--at-once needs --seeds");
    options = gather_ranks("run " + arguments->config.string(), options);
    return with_window(arguments->view, [&](LiveWindow* window) { return run(options, config, window); });
  });
}

}  // namespace tucana::app
