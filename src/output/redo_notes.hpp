// How the user of a run is told of an interval that failed its check.
#pragma once

#include <string>

#include "output/folder.hpp"
#include "simulation/simulation.hpp"

namespace tucana {

std::string redo_note(const Redo& redo, const Simulation& simulation);

/// Returns the lines that follow the message of an AccuracyError.
std::string give_up_note(const Redo& redo, const Simulation& simulation, const RunFolder& folder);

}  // namespace tucana
