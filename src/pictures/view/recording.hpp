#pragma once

#include <filesystem>
#include <map>

#include "core/notify.hpp"
#include "io/read.hpp"
#include "pictures/view/moment.hpp"

namespace tucana::view {

/// The snapshots of a run folder, or one particle file. They are read only when asked for.
class Recording {
 public:
  /// Throws InputError if there is nothing to show. `notify` hears of the choices made in reading.
  Recording(const std::filesystem::path& path, ReadOptions options, Notify notify);

  const std::filesystem::path& path() const { return path_; }
  const std::vector<std::filesystem::path>& files() const { return files_; }
  Moment read(std::size_t index) const;

 private:
  std::filesystem::path path_;
  ReadOptions options_;
  Notify notify_;
  std::vector<std::filesystem::path> files_;
  std::map<double, double> energy_errors_;  ///< by time
};

}  // namespace tucana::view
