#pragma once

#include "pictures/view/recording.hpp"
#include "pictures/view/settings.hpp"

namespace tucana::view {

struct FilmSettings {
  Settings look{.size = {1920, 1080}};
  std::filesystem::path out;  ///< a folder or, for a single snapshot, perhaps a .png file
  bool overwrite = false;
  double spin = 0;  ///< degrees of yaw from one snapshot to the next
};

struct FilmReport {
  std::vector<std::filesystem::path> pictures;
  std::string renderer;
  double drawing_seconds = 0;  ///< the median for one picture, without reading the stars or writing the file
};

/// Writes a PNG file for each snapshot, named like it, with no display. `progress` is told how many are
/// drawn.
FilmReport render(const Recording& recording, const FilmSettings& settings,
                  const std::function<void(std::size_t)>& progress);

}  // namespace tucana::view
