// Every option of a run, with its units, quantities and fields. The input is a configuration file.

#include "fuzz.hpp"
#include "output/config.hpp"

namespace tucana::fuzz {

void try_input(Choices choices) {
  const OptionValues config = read_config(file_with("given.toml", choices.bytes()));
  RunSettings settings = choose_settings({}, config);
  StarTable stars{.units = settings.input.empty()           ? settings.model.units()
                           : settings.reading.units.empty() ? Units()
                                                            : Units::parse(settings.reading.units)};
  stars.add(1, {1, 0, 0}, {0, 1, 0});
  stars.add(2, {2, 1, 0}, {0, 1, 1});
  settings.resolve(stars);
  settings.prepare(stars, ignore_message);

  const Checkpoint run = Checkpoint::at_start(settings, SimulationState::at_start(stars, settings.end() < 0));
  require("the first snapshot comes after the start", [&] {
    return settings.end() == 0 || run.simulation.trajectory.is_later(run.schedule.next_after(0), 0);
  });
  require("run.toml gives the same settings", [&] {
    RunSettings again = choose_settings({}, read_config(file_with("run.toml", settings_file(run))));
    again.resolve(stars);
    return again.values() == settings.values();
  });
}

}  // namespace tucana::fuzz
