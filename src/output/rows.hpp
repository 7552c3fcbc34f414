// The rows of a run's tables. Fields, escapers, mergers and processes add columns of their own.
#pragma once

#include <functional>
#include <string>

#include "output/table_file.hpp"
#include "simulation/simulation.hpp"

namespace tucana {

/// Makes the row of the simulation's latest reading, which is that of `snapshot`. The function that it
/// returns does the costly part, on any thread.
std::function<Row()> log_row(const Simulation& simulation, std::shared_ptr<const Snapshot> snapshot,
                             double seconds);

Row event_row(const Event& event, const Simulation& simulation);

/// The simulation is back where the redo starts.
Row redo_row(const Redo& redo, const Simulation& simulation);

}  // namespace tucana
