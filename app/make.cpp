#include <filesystem>

#include "commands.hpp"
#include "core/errors.hpp"
#include "declare_options.hpp"
#include "gravity/pair_sums.hpp"
#include "input_options.hpp"
#include "io/write.hpp"
#include "models/model.hpp"
#include "models/options.hpp"

namespace tucana::app {
namespace {

struct MakeRequest {
  ModelSettings model;
  std::filesystem::path file;
  bool overwrite = false;
  PairSums sums{{.notify = tell}};
};

/// The model's name and every option in force, as they would be typed.
std::string describe(ModelSettings settings) {
  std::string text = profile_option(settings).get().value_or("");
  for (const Option& option : model_options(settings)) {
    if (const auto value = option.get()) text += fmt::format(" {} {}", option.flag(), *value);
  }
  return text;
}

Exit make(MakeRequest& request) {
  check_model_settings(request.model);
  if (request.file.empty()) throw InputError("name the file to write, as in -o cluster.txt");
  check_output(request.file, request.overwrite);
  const StarTable stars = make_model(request.model, std::ref(request.sums), tell);
  write_particles(request.file, stars);
  tell(fmt::format("model: {}", describe(request.model)));
  tell(fmt::format("wrote {} particles in {} to {}", stars.size(),
                   stars.units.is_nbody() ? "Hénon units" : stars.units.name(), request.file.string()));
  return Exit::done;
}

}  // namespace

void add_make(CLI::App& program) {
  const auto request = std::make_shared<MakeRequest>();
  Command command(program, "make", "Write a model cluster to a file");
  const Option profile = profile_option(request->model);
  command.argument("NAME", profile.help, true, profile.set);
  command.option("-o,--out", "FILE", "The file to write: .txt, .csv, .ecsv, .fits or .hdf5",
                 [request](const std::string& text) { request->file = text; });
  command.flag("--overwrite", "Replace the file if it exists", request->overwrite);
  add_device_option(command, request->sums);
  command.heading("Model");
  declare_options(command, model_options(request->model));
  command.footer(
      "Examples:\n"
      "  tucana make plummer -n 1024 -o cluster.txt\n"
      "  tucana make king --w0 7 -n 1e4 --imf kroupa --binary-fraction 0.1 --half-mass-radius 2pc "
      "-o king.hdf5");
  command.action([request] { return make(*request); });
}

}  // namespace tucana::app
