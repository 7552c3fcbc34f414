#include "output/folder.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>
#include <vector>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/hdf5.hpp"
#include "output/signatures.hpp"

namespace tucana {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view settings_name = "run.toml";
constexpr std::string_view checkpoint_name = "checkpoint";
constexpr std::string_view previous_checkpoint_name = "checkpoint.previous";
constexpr std::string_view last_good_name = "last_good.hdf5";
constexpr std::string_view snapshot_prefix = "snap_";

std::string snapshot_name(std::uint64_t number) {
  return fmt::format("{}{:04}.hdf5", snapshot_prefix, number);
}

std::optional<std::uint64_t> snapshot_number(const std::string& name) {
  if (!name.starts_with(snapshot_prefix)) return {};
  std::uint64_t number = 0;
  std::from_chars(name.data() + snapshot_prefix.size(), name.data() + name.size(), number);
  return name == snapshot_name(number) ? std::optional(number) : std::nullopt;
}

bool is_run_file(const std::string& name) {
  return name == settings_name || name == checkpoint_name || name == previous_checkpoint_name ||
         name == last_good_name || snapshot_number(name) || std::ranges::count(table_files, name) > 0;
}

bool holds_text(const fs::path& file, std::string_view text, std::streamoff offset = 0) {
  std::string found(text.size(), '\0');
  std::ifstream(file, std::ios::binary).seekg(offset).read(found.data(), std::ssize(found));
  return found == text;
}

bool is_snapshot_of_a_run(const fs::path& file) {
  try {
    return hdf5::open_file(file).open("Run").has_attribute(signatures::snapshot);
  } catch (const InputError&) {
    return false;
  }
}

/// For a file with the name of a run's: other codes also write a snap_0000.hdf5, and users a run.toml.
bool is_foreign(const fs::path& file) {
  std::error_code failure;
  if (fs::file_size(file, failure) == 0) return false;
  if (failure) return failure != std::errc::no_such_file_or_directory;
  const std::string name = file.filename();
  if (name == settings_name) return !holds_text(file, signatures::settings);
  if (name.starts_with(checkpoint_name))
    return !holds_text(file, signatures::checkpoint, sizeof(std::uint64_t));
  const auto table = std::ranges::find(table_files, name);
  if (table != table_files.end()) return !holds_text(file, signatures::tables[table - table_files.begin()]);
  return !is_snapshot_of_a_run(file);
}

/// Half written by a run, under a name like ".run.toml.0.unfinished".
bool is_unfinished_run_file(const std::string& name) {
  return is_unfinished_file(name) && is_run_file(fs::path(name.substr(1)).stem().stem());
}

template <class Predicate>
std::vector<fs::path> files_named(const fs::path& folder, Predicate wanted) {
  std::vector<fs::path> files;
  std::error_code failure;
  for (const auto& entry : fs::directory_iterator(folder, failure)) {
    if (wanted(entry.path().filename().string())) files.push_back(entry.path());
  }
  if (failure) throw InputError("cannot read the folder {}: {}", folder.string(), failure.message());
  return files;
}

void remove_files(const std::vector<fs::path>& files) {
  for (const fs::path& file : files) {
    std::error_code failure;
    fs::remove(file, failure);
    if (failure) throw Error("cannot remove {}: {}", file.string(), failure.message());
  }
}

}  // namespace

bool is_snapshot_name(const std::string& name) { return snapshot_number(name).has_value(); }

std::vector<fs::path> list_snapshots(const fs::path& folder) {
  std::vector<fs::path> files = files_named(folder, is_snapshot_name);
  if (files.empty()) {
    throw InputError("{} is not a run folder: it holds no snapshot like {}", folder.string(),
                     snapshot_name(0));
  }
  std::ranges::sort(files, {}, [](const fs::path& file) { return snapshot_number(file.filename()); });
  return files;
}

std::string resume_command(const fs::path& folder) { return "tucana resume " + shell_word(folder.string()); }

void RunFolder::check(const Path& path, bool overwrite, const Path& input) {
  std::error_code absent;
  if (!fs::exists(path, absent)) return;
  if (!fs::is_directory(path)) throw InputError("--out: {} is a file, not a folder", path.string());
  const std::vector<Path> files = files_named(path, is_run_file);
  if (files.empty()) return;
  if (std::ranges::any_of(files, [&](const Path& file) { return fs::equivalent(file, input, absent); })) {
    throw InputError("{} is part of the run in {}, which a new run there would remove: choose another --out",
                     input.string(), path.string());
  }
  if (const auto foreign = std::ranges::find_if(files, is_foreign); foreign != files.end()) {
    throw InputError(
        "a run would replace {}, which does not look like a run's file: move it, or choose "
        "another folder with --out",
        foreign->string());
  }
  if (overwrite) return;
  if (has_checkpoint(path)) {
    throw InputError(
        "{} already holds a run: continue it with `{}`, choose another folder with --out, or "
        "replace it with --overwrite",
        path.string(), resume_command(path));
  }
  throw InputError("a run would replace {}: choose another folder with --out, or allow it with --overwrite",
                   std::ranges::min(files).string());
}

RunFolder RunFolder::create(const Path& path, bool overwrite, const Notify& notify) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) throw InputError("--out: cannot create the folder {}: {}", path.string(), failure.message());
  RunFolder folder(path, notify);
  check(path, overwrite, {});
  // Checkpoints first, so that a half-removed run is never resumed.
  remove_files({folder.previous_checkpoint(), folder.checkpoint()});
  remove_files(files_named(path, is_run_file));
  return folder;
}

RunFolder RunFolder::open(const Path& path, const Notify& notify) {
  if (!has_checkpoint(path)) {
    throw InputError(
        "{} is not a run folder with a checkpoint. A run that was killed before its first one had not "
        "taken a step: repeat its `tucana run` command",
        path.string());
  }
  return {path, notify};
}

RunFolder::RunFolder(Path path, const Notify& notify)
    : path_(std::move(path)), lock_(path_ / ".lock", O_RDWR | O_CREAT) {
  if (lock_ < 0) throw Error("cannot write in {}: {}", path_.string(), system_failure());
  // A process that was just killed holds its lock a moment longer.
  if (lock_.lock(std::chrono::milliseconds(500))) return;
  if (errno == EWOULDBLOCK) throw InputError("{} is in use by another tucana process", path_.string());
  notify(fmt::format("warning: cannot lock {} ({}), so take care that no second run writes there",
                     path_.string(), system_failure()));
}

fs::path RunFolder::snapshot(std::uint64_t number) const { return path_ / snapshot_name(number); }
fs::path RunFolder::table(Table table) const { return path_ / table_files[table]; }
fs::path RunFolder::settings() const { return path_ / settings_name; }
fs::path RunFolder::checkpoint() const { return path_ / checkpoint_name; }
fs::path RunFolder::previous_checkpoint() const { return path_ / previous_checkpoint_name; }
fs::path RunFolder::last_good() const { return path_ / last_good_name; }

bool RunFolder::has_checkpoint(const Path& path) {
  std::error_code absent;
  return fs::exists(path / checkpoint_name, absent) || fs::exists(path / previous_checkpoint_name, absent);
}

void RunFolder::remove_from_snapshot(std::uint64_t first) const {
  remove_files(files_named(path_, [&](const std::string& name) {
    return snapshot_number(name) >= first || name == last_good_name || is_unfinished_run_file(name);
  }));
}

}  // namespace tucana
