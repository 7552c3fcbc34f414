#include "input_options.hpp"

#include "core/errors.hpp"

namespace tucana::app {

void add_input_options(Command& command, ReadOptions& options) {
  const auto store = [&options](std::string ReadOptions::*field) {
    return [&options, field](const std::string& text) {
      options.*field = text;
      check_options(options);
    };
  };
  command.option("--units", "U", "nbody (G = 1), or mass,length,speed such as Msun,pc,km/s",
                 store(&ReadOptions::units));
  command.option("--format", "F", "The layout, where the content cannot tell: " + format_names(),
                 store(&ReadOptions::format));
  command.option("--columns", "LIST", "The columns of a table, such as x,y,z,vx,vy,vz,m; - drops one",
                 store(&ReadOptions::columns));
}

Input read_input(const std::filesystem::path& file, const ReadOptions& options) {
  Input input = read_particles(file, options);
  for (const std::string& note : input.notes) tell(fmt::format("note: {}: {}", file.string(), note));
  return input;
}

}  // namespace tucana::app
