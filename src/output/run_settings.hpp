#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>

#include "io/read.hpp"
#include "models/settings.hpp"
#include "simulation/settings.hpp"

namespace tucana {

constexpr std::size_t most_snapshots = 10'000'000;

/// All options of a run: those of its simulation, and those of its files and its machine.
struct RunSettings : SimulationSettings {
  std::filesystem::path input;  ///< empty if the stars are a model
  ReadOptions reading;
  ModelSettings model;

  std::optional<Quantity> until, every;
  std::filesystem::path out = "tucana-run";

  std::vector<std::string> devices;  ///< empty for the default one
  std::filesystem::path kernel_dir;
  std::optional<double> wall_limit, checkpoint_every;  ///< in seconds

  // These hold for one command only, and are not recorded.
  bool overwrite = false, timing = false, json = false;
  std::set<std::string> typed, configured;  ///< the options of the command line, and of a configuration file

  std::vector<OptionGroup> groups() override;

  /// For a new run: takes over the physics that a snapshot records, where no option says otherwise.
  void continue_physics_of(const Input& stars, const Notify& notify);
  /// Puts all times and lengths into the units of `stars`, and checks them against the stars' time. What
  /// follows needs that.
  void resolve(const StarTable& stars);
  /// Gives a model that is sized by the tide what it must know of the field. The physics must be resolved.
  void size_model_by_tide();
  double end() const { return until.value_or(Quantity()).value; }
  double snapshot_interval() const { return every.value_or(Quantity()).value; }
};

/// The command line wins, and what it makes pointless in `config` is dropped. Throws InputError if an
/// option is missing or would have no effect.
RunSettings choose_settings(const OptionValues& command_line, OptionValues config = {});

}  // namespace tucana
