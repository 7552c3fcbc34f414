#include "view/recording.hpp"

#include <algorithm>
#include <fstream>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"
#include "run/folder.hpp"

namespace tucana::view {
namespace {

/// Whatever the log holds: without it the pictures only lack a label.
std::map<double, double> read_energy_errors(const std::filesystem::path& log) {
  std::ifstream stream(log);
  std::string line;
  std::getline(stream, line);
  const auto names = split(line, ',');
  const std::size_t column = std::ranges::find(names, "cluster_energy_error") - names.begin();
  std::map<double, double> errors;
  while (std::getline(stream, line)) {
    const auto cells = split(line, ',');
    if (cells.size() != names.size() || column == cells.size()) continue;
    const auto time = text::to_number(cells.front()), error = text::to_number(cells[column]);
    if (time && error) errors[*time] = *error;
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
  energy_errors_ = read_energy_errors(path / table_files[log_table].name);
}

Moment Recording::read(std::size_t index) const {
  Input input = read_particles(files_[index], options_);
  for (const std::string& note : input.notes) notify_(fmt::format("note: {}: {}", input.file.string(), note));
  const auto logged = energy_errors_.find(input.stars.time);
  return {std::move(input.stars),
          logged == energy_errors_.end() ? std::nullopt : std::optional(logged->second)};
}

}  // namespace tucana::view
