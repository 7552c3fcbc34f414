#include <array>
#include <filesystem>

#include "commands.hpp"
#include "core/errors.hpp"
#include "declare_options.hpp"
#include "gravity/pair_sums.hpp"
#include "input_options.hpp"
#include "io/write.hpp"
#include "models/model.hpp"
#include "models/options.hpp"
#include "output/run_settings.hpp"

namespace tucana::app {
namespace {

struct MakeRequest {
  RunSettings settings;  ///< only the model and its orbit count
  std::filesystem::path file;
  bool overwrite = false;
  PairSums sums{{.notify = tell}};
};

/// The model's name and every option in force, as they would be typed.
std::string describe(ModelSettings settings) {
  std::string text = profile_option(settings).get().value_or("");
  for (const Option& option : model_options(settings)) {
    const auto lines = option.get();
    if (!lines) continue;
    for (const std::string_view value : split(*lines, '\n'))
      text += fmt::format(" {} {}", option.flag(), value);
  }
  return text;
}

Options orbit_options(RunSettings& settings) {
  Options rows = settings.options();
  constexpr std::array names{"field", "position", "velocity", "sky", "start"};
  std::erase_if(rows, [&](const Option& row) { return std::ranges::count(names, row.name) == 0; });
  return rows;
}

void size_by_tide(RunSettings& settings) {
  for (const Option& option : orbit_options(settings)) {
    if (option.get() && !settings.model.is_sized_by_tide()) {
      throw InputError(
          "{} has no effect here without --roche-filling or --half-mass-filling; give it to `run`",
          option.flag());
    }
  }
  settings.physics.resolve(settings.model.units());
  settings.size_model_by_tide();
}

Exit make(MakeRequest& request) {
  check_model_settings(request.settings.model);
  size_by_tide(request.settings);
  if (request.file.empty()) throw InputError("name the file to write, as in -o cluster.txt");
  check_output(request.file, request.overwrite);
  const StarTable stars = make_model(request.settings.model, std::ref(request.sums), tell);
  write_particles(request.file, stars);
  tell(fmt::format("model: {}", describe(request.settings.model)));
  tell(fmt::format("wrote {} particles in {} to {}", stars.size(),
                   stars.units.is_nbody() ? "Hénon units" : stars.units.name(), request.file.string()));
  return Exit::done;
}

}  // namespace

void add_make(CLI::App& program) {
  const auto request = std::make_shared<MakeRequest>();
  Command command(program, "make", "Write a model cluster to a file");
  const Option profile = profile_option(request->settings.model);
  command.argument("NAME", profile.help, true, profile.set);
  command.option("-o,--out", "FILE", "The file to write: .txt, .csv, .ecsv, .fits or .hdf5",
                 [request](const std::string& text) { request->file = text; });
  command.flag("--overwrite", "Replace the file if it exists", request->overwrite);
  add_device_option(command, request->sums);
  command.heading("Model");
  declare_options(command, model_options(request->settings.model));
  command.heading("The orbit, only for the size of a model that fills its Roche lobe");
  declare_options(command, orbit_options(request->settings));
  command.footer(
      "Examples:\n"
      "  tucana make plummer -n 1024 -o cluster.txt\n"
      "  tucana make king --w0 7 -n 1e4 --imf kroupa --binary-fraction 0.1 --half-mass-radius 2pc "
      "-o king.hdf5");
  command.action([request] { return make(*request); });
}

}  // namespace tucana::app
