#include "pictures/view/recording.hpp"

#include "core/errors.hpp"
#include "output/folder.hpp"
#include "pictures/plot/log_table.hpp"

namespace tucana::view {
namespace {

std::map<double, double> read_energy_errors(const std::filesystem::path& log, const Notify& notify) {
  std::map<double, double> errors;
  try {
    const LogTable table(log);
    const std::vector<double>& times = table.column("time");
    const std::vector<double>& values = table.column("cluster_energy_error");
    for (std::size_t row = 0; row < times.size(); ++row) errors[times[row]] = values[row];
  } catch (const InputError& error) {
    notify(fmt::format("note: the energy error is not shown: {}", error.what()));
  }
  return errors;
}

}  // namespace

Recording::Recording(const std::filesystem::path& path, ReadOptions options, Notify notify)
    : path_(path), options_(std::move(options)), notify_(std::move(notify)), files_{path} {
  check_options(options_);
  std::error_code failure;
  const auto status = std::filesystem::status(path, failure);
  if (failure) throw InputError("{}: {}", path.string(), failure.message());
  if (!is_directory(status)) return;
  files_ = list_snapshots(path);
  energy_errors_ = read_energy_errors(path / table_files[log_table], notify_);
}

Moment Recording::read(std::size_t index) const {
  Input input = read_particles(files_[index], options_);
  for (const std::string& note : input.notes) notify_(fmt::format("note: {}: {}", input.file.string(), note));
  const auto logged = energy_errors_.find(input.stars.time);
  return {std::move(input.stars),
          logged == energy_errors_.end() ? std::nullopt : std::optional(logged->second),
          std::move(input.field)};
}

}  // namespace tucana::view
