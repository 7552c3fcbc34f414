#pragma once

#include <cstdint>
#include <vector>

#include "models/model.hpp"
#include "output/run.hpp"

namespace tucana::bench {

/// What `tucana run` reports of the same settings, and the memory that it takes.
struct RunResult {
  std::uint64_t seed = 0;
  EngineSettings settings;  ///< in force
  double seconds = 0;
  double energy_error = 0, cluster_energy_error = 0;  ///< without their signs
  StepCounts counts;
  std::uint64_t redos = 0;
  double startup_seconds = 0;  ///< making the engine, kernels included; not part of `seconds`
  std::uint64_t device_bytes = 0;
  std::uint64_t peak_host_bytes = 0;  ///< of the whole process so far, with the driver's own
};

/// Runs the model of `settings` in memory. Throws if it is asked to stop.
RunResult time_run(Device& device, RunSettings settings, const PotentialSum& potentials,
                   const std::function<bool()>& stop_requested);

/// The run of the median time, with the median errors; of an even number, the upper ones.
RunResult median_run(std::vector<RunResult> runs);

}  // namespace tucana::bench
