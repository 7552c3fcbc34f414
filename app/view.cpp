#include "commands.hpp"
#include "pictures/view/viewer.hpp"
#include "view_options.hpp"

namespace tucana::app {

void add_view(CLI::App& program) {
  struct Arguments {
    std::filesystem::path path;
    ReadOptions reading;
    view::Settings look;
    bool paused = false;
  };
  const auto given = std::make_shared<Arguments>();
  Command command(program, "view", "Play a run, or show a particle file, in a window");
  command.flag("--paused", "Stay at the first snapshot until Space is pressed", given->paused);
  add_view_options(command, given->path, given->reading, given->look);
  command.footer(
      "H in the window lists the controls.\n"
      "Examples:\n"
      "  tucana view tucana-run\n"
      "  tucana view cluster.csv --colour binary");
  command.action([given] {
    view::play(view::Recording(given->path, given->reading, tell), given->look, given->paused, tell);
    return Exit::done;
  });
}

}  // namespace tucana::app
