#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "core/descriptor.hpp"
#include "core/notify.hpp"
#include "output/tables.hpp"

namespace tucana {

/// Like "snap_0012.hdf5".
bool is_snapshot_name(const std::string& name);
/// In order. Takes no lock, so the run may be going on. Throws InputError if there are none.
std::vector<std::filesystem::path> list_snapshots(const std::filesystem::path& folder);
/// As the user would type it.
std::string resume_command(const std::filesystem::path& folder);

/// The folder of one run, locked against other processes for as long as this object lives.
class RunFolder {
 public:
  using Path = std::filesystem::path;

  /// Throws the InputError that `create` would, or one for an `input` that it would remove, but changes
  /// nothing: for use before slow work.
  static void check(const Path& path, bool overwrite, const Path& input);
  /// For a new run. With `overwrite`, the files of an earlier run are removed, and no others: one
  /// that only has the name of such a file is an InputError.
  static RunFolder create(const Path& path, bool overwrite, const Notify& notify = ignore_message);
  /// For a run that has a checkpoint.
  static RunFolder open(const Path& path, const Notify& notify = ignore_message);
  static bool has_checkpoint(const Path& path);

  const Path& path() const { return path_; }
  Path snapshot(std::uint64_t number) const;
  Path table(Table table) const;
  Path settings() const;
  Path checkpoint() const;
  Path previous_checkpoint() const;
  /// The stars at the last good check of a run that gave up.
  Path last_good() const;

  /// Removes the snapshots from number `first` on, and what a killed or failed run left behind.
  void remove_from_snapshot(std::uint64_t first) const;

 private:
  RunFolder(Path path, const Notify& notify);

  Path path_;
  Descriptor lock_;
};

}  // namespace tucana
