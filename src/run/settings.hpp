#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "core/option.hpp"
#include "engine/settings.hpp"
#include "io/read.hpp"
#include "models/settings.hpp"
#include "run/physics.hpp"

namespace tucana {

/// Values as text, by the names of their options.
using OptionValues = std::map<std::string, std::string>;

struct OptionGroup {
  std::string heading;
  Options options;
};

constexpr std::size_t most_snapshots = 10'000'000;

/// All options of a run; docs/running.md describes them.
struct RunSettings {
  std::filesystem::path input;  ///< empty if the stars are a model
  ReadOptions reading;
  ModelSettings model;

  std::optional<Quantity> until, every;
  std::filesystem::path out = "tucana-run";

  Scheme scheme = EngineSettings().scheme;
  Precision precision = Precision::automatic;
  Neighbours neighbours = Neighbours::automatic;
  std::optional<double> eta;
  std::optional<Quantity> dt, softening;
  double max_error = 1e-3;
  PhysicsSettings physics;

  std::vector<std::string> devices;  ///< empty for the default one
  std::filesystem::path kernel_dir;
  std::optional<double> wall_limit, checkpoint_every;  ///< in seconds

  // These hold for one command only, and are not recorded.
  bool overwrite = false, timing = false, json = false;

  /// The one table behind the command line, --config, run.toml and the checkpoint. Rows without a label
  /// are switches, whose values are "true" and "false".
  std::vector<OptionGroup> groups();
  Options options();
  /// Throws InputError, which names `origin` and the option.
  void set(const OptionValues& values, const std::string& origin);
  /// Those in force.
  OptionValues values() const;

  /// Puts all times and lengths into the units of `stars`, and checks them against the stars' time.
  void resolve(const StarTable& stars);
  // After `resolve`.
  /// For a new run: changes its stars as the settings ask.
  void prepare(Input& stars, const Notify& notify);
  double end() const { return until.value_or(Quantity()).value; }
  double snapshot_interval() const { return every.value_or(Quantity()).value; }
  EngineSettings integrator() const;
  /// Takes over the automatic choices that an integrator made.
  void adopt(const EngineSettings& in_force);
};

/// The command line wins, and what it makes pointless in `config` is dropped. Throws InputError if an
/// option is missing or would have no effect.
RunSettings choose_settings(const OptionValues& command_line, OptionValues config = {});

}  // namespace tucana
