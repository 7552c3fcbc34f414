// What every checkpoint holds, whether a run or the library wrote it: a format version, the settings, and the
// state of a simulation.
#pragma once

#include "output/record_file.hpp"
#include "simulation/settings.hpp"
#include "simulation/trajectory.hpp"

namespace tucana {

/// Raise this when an older release could misread a file, and add a migration from the format before.
constexpr std::int64_t checkpoint_format_version = 2;

/// `more` holds the writer's own arrays.
void write_checkpoint_file(const records::Writer::Sink& sink, const OptionValues& settings,
                           const SimulationState& simulation, State more);

struct CheckpointFile {
  OptionValues settings;
  SimulationState simulation;
  State more;
};

/// Reads any released format. Throws InputError with the file's `name`, or records::Damaged.
CheckpointFile read_checkpoint_file(std::istream& stream, const std::string& name);

/// Does `work`, and turns its InputError into one which says that the file `name` is not a valid checkpoint.
auto naming_checkpoint(const std::string& name, const auto& work) {
  return naming_option(name + " is not a valid checkpoint", work);
}

}  // namespace tucana
