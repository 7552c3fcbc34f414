#include <memory>

#include "commands.hpp"
#include "core/errors.hpp"
#include "input_options.hpp"
#include "io/checks.hpp"
#include "io/write.hpp"

namespace tucana::app {
namespace {

struct ConvertOptions {
  std::filesystem::path from, to;
  ReadOptions reading;
  bool overwrite = false;
};

Exit convert(const ConvertOptions& options) {
  std::error_code ignored;
  if (std::filesystem::equivalent(options.from, options.to, ignored)) {
    throw InputError("{} is the input itself; choose another name for the output", options.to.string());
  }
  check_output(options.to, options.overwrite);
  const Input input = read_input(options.from, options.reading);
  if (const auto doubt = doubt_about_radii(input)) tell_note(input, *doubt);
  const bool units_assumed = input.units_from == Input::UnitsFrom::assumption;
  write_particles(options.to, input.stars, units_assumed);
  tell(fmt::format("wrote {} stars to {}, in {} units{}", input.stars.size(), options.to.string(),
                   input.stars.units.name(), units_assumed ? " (assumed; see --units)" : ""));
  if (const std::string physics = input.recorded_physics(); !physics.empty()) {
    tell(fmt::format("note: they come from a run with {}, which the new file does not record", physics));
  }
  return Exit::done;
}

}  // namespace

void add_convert(CLI::App& program) {
  const auto options = std::make_shared<ConvertOptions>();
  Command command(program, "convert",
                  "Convert a particle file to .txt, .csv, .ecsv, .fits or .hdf5, losing no digit");
  command.argument("IN", "A particle file in any known layout", true,
                   [options](const std::string& text) { options->from = text; });
  command.argument("OUT", "Its extension says what to write", true,
                   [options](const std::string& text) { options->to = text; });
  add_input_options(command, options->reading);
  command.flag("--overwrite", "Replace OUT if it exists", options->overwrite);
  command.footer("Example:\n  tucana convert dat.10 cluster.hdf5 --units Msun,pc,km/s");
  command.action([options] { return convert(*options); });
}

}  // namespace tucana::app
