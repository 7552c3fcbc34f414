#pragma once

#include "output/run.hpp"

// The steps from the options of a new run to its simulation.
namespace tucana {

/// Reads the run's file, if it has one, and resolves the settings for it. Throws InputError if they do not
/// suit.
Input prepare_run(RunSettings& settings, const Notify& notify);

/// Without making or reading the stars.
std::size_t rough_star_count(const RunSettings& settings);

/// Then makes the model, if there was no file, and starts the simulation on `device`.
Simulation start_run(RunSettings& settings, Input input, Device& device, const Notify& notify);

}  // namespace tucana
