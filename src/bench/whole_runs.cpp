#include "bench/whole_runs.hpp"

#include <sys/resource.h>

#include "core/median.hpp"
#include "device/context.hpp"

namespace tucana::bench {
namespace {

std::uint64_t peak_host_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024 * static_cast<std::uint64_t>(usage.ru_maxrss);
}

}  // namespace

RunResult time_run(Device& device, RunSettings settings, const PotentialSum& potentials,
                   const std::function<bool()>& stop_requested) {
  settings.resolve({.units = settings.model.units()});
  StarTable stars = make_model(settings.model, potentials);

  const Stopwatch startup;
  Simulation simulation = start_simulation(settings, std::move(stars), engines_on(device), ignore_message);
  const double startup_seconds = startup.seconds();
  simulation.look();
  const Stopwatch clock;
  const Tally& tally = simulation.state().tally;
  double seconds = 0;
  try {
    do {
      while (!simulation.step(settings.end()) && tally.stopped_at.empty()) {
        if (stop_requested()) throw Error("the run was stopped at t = {:.8g}", tally.time);
      }
      seconds = clock.seconds();
    } while (!simulation.look_at_end());
  } catch (const AccuracyError& error) {
    throw Error("with -n {} and --seed {}, {}", settings.model.n, settings.model.seed, error.what());
  }

  const Errors errors = simulation.state().errors();
  return {.seed = settings.model.seed,
          .settings = simulation.engine().settings(),
          .seconds = seconds,
          .energy_error = std::abs(errors.energy),
          .cluster_energy_error = std::abs(errors.cluster_energy),
          .counts = tally.counts,
          .redos = tally.redos,
          .startup_seconds = startup_seconds,
          .device_bytes = device.context().allocated,
          .peak_host_bytes = peak_host_bytes()};
}

RunResult median_run(std::vector<RunResult> runs) {
  std::ranges::sort(runs, {}, &RunResult::seconds);
  RunResult middle = runs.at(runs.size() / 2);
  for (const auto error : {&RunResult::energy_error, &RunResult::cluster_energy_error}) {
    std::vector<double> errors(runs.size());
    std::ranges::transform(runs, errors.begin(), error);
    middle.*error = median(std::move(errors));
  }
  middle.peak_host_bytes = std::ranges::max(runs, {}, &RunResult::peak_host_bytes).peak_host_bytes;
  return middle;
}

}  // namespace tucana::bench
