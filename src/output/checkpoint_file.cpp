#include "output/checkpoint_file.hpp"

#include "output/format1.hpp"
#include "output/signatures.hpp"

namespace tucana {

void write_checkpoint_file(const records::Writer::Sink& sink, const OptionValues& settings,
                           const SimulationState& simulation, State more) {
  const StateWriter file(more);
  for (const auto& [name, value] : settings) file("settings/" + name, value);
  simulation.save(file / "simulation");
  records::Writer writer(sink);
  writer.write({{{std::string(signatures::checkpoint), std::vector{checkpoint_format_version}}}});
  writer.write(more);
  if (simulation.trajectory.engine) writer.write(*simulation.trajectory.engine, "engine/");
  writer.finish();
}

CheckpointFile read_checkpoint_file(std::istream& stream, const std::string& name) {
  State state = records::read(stream, name);
  std::int64_t version = 0;
  naming_checkpoint(name, [&] { StateReader{state}(std::string(signatures::checkpoint), version); });
  if (version > checkpoint_format_version) {
    throw InputError("{} has format version {}, and this tucana knows only up to {}: use a newer release",
                     name, version, checkpoint_format_version);
  }
  return naming_checkpoint(name, [&] {
    if (version == 1) state = checkpoint_from_format1(std::move(state));
    CheckpointFile file;
    for (const std::string& key : state.names_after("settings/"))
      file.settings[key] = state.get<std::string>("settings/" + key);
    const State simulation = state.extract("simulation/");
    file.simulation = SimulationState::restore(StateReader(simulation), state.extract("engine/"));
    file.more = std::move(state);
    return file;
  });
}

}  // namespace tucana
