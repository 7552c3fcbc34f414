#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "analysis/profile.hpp"
#include "analysis/selection.hpp"
#include "command.hpp"
#include "gravity/pair_sums.hpp"
#include "io/read.hpp"

namespace tucana::app {

struct AnalyzeOptions {
  enum class Centre { density, mass };

  std::vector<std::filesystem::path> paths;
  bool binaries = false, hierarchies = false, profile = false, stars = false, mass_function = false;
  bool types = false, sky = false;
  Selection selection;
  std::optional<Vec3> line_of_sight;
  std::vector<double> fractions;  ///< beside the standard ones
  std::optional<std::size_t> bins;
  std::vector<Quantity> edges;
  std::optional<Centre> centre;
  bool bound_only = false, last_only = false, json = false;
  std::optional<Quantity> softening;
  std::optional<std::string> field;
  ReadOptions reading;
  PairSums sums{{.notify = tell}};

  /// This object must outlive the command.
  void declare(Command& command);
  /// Throws InputError for an option that the chosen table would not use.
  void check() const;

  bool lists_pairs() const { return binaries || hierarchies; }
  bool lists_bins() const { return profile || (line_of_sight && !mass_function); }
  /// Returns the standard fractions and those asked for, in rising order.
  std::vector<double> all_fractions() const;
  Field field_for(const Input& input) const;
  ProfileSettings profile_settings(const Units& units) const;
};

}  // namespace tucana::app
