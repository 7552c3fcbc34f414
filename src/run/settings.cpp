#include "run/settings.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "models/options.hpp"

namespace tucana {
namespace {

/// An option that the run has no use for, and why.
struct Unused {
  Option option;
  std::string reason;
};

std::vector<Unused> unused_options(RunSettings& settings) {
  std::vector<Unused> unused;
  if (settings.input.empty()) {
    for (const char* name : {"format", "columns"})
      unused.push_back({{name}, "is for a file, not for --model"});
  } else {
    for (const Option& row : model_options(settings.model))
      unused.push_back({row, "needs --model in place of a file"});
  }
  if (settings.scheme != Scheme::leapfrog) {
    unused.push_back({{"dt"}, "needs --integrator leapfrog; the Hermite schemes set their steps by --eta"});
  } else {
    unused.push_back({{"eta"}, "is for the Hermite schemes; the leapfrog's step is --dt"});
    if (settings.neighbours == Neighbours::on) {
      unused.push_back({{"neighbours"}, "on is for the Hermite schemes; the leapfrog sums all pairs"});
    }
  }
  return unused;
}

RunSettings merged(OptionValues command_line, const OptionValues& config) {
  command_line.insert(config.begin(), config.end());
  RunSettings settings;
  settings.set(command_line, "the command");
  return settings;
}

void drop_overruled(OptionValues& config, const OptionValues& command_line) {
  // Whether a column is there to be used is decided afresh.
  const bool other_run =
      command_line.contains("input") || command_line.contains("model") || command_line.contains("integrator");
  if (other_run && config.contains("radius") && config["radius"] == "column") config.erase("radius");
  if (command_line.contains("input") && config.erase("model") > 0) config.erase("units");
  if (command_line.contains("model") && config.erase("input") > 0) config.erase("units");
  RunSettings settings = merged(command_line, config);
  for (const auto& [option, reason] : unused_options(settings)) {
    const bool about_steps = option.name == "dt" || option.name == "eta" || option.name == "neighbours";
    if (about_steps ? command_line.contains("integrator")
                    : command_line.contains("input") || command_line.contains("model")) {
      config.erase(option.name);
    }
  }
}

void check_physics(const RunSettings& settings) {
  const PhysicsSettings& physics = settings.physics;
  if (physics.light_speed && !physics.relativity.any()) throw InputError("--light-speed needs --pn");
  if (settings.scheme != Scheme::leapfrog) return;
  if (physics.mergers() != Mergers::none)
    throw InputError("--radius is for the Hermite schemes; the leapfrog merges no stars");
  if (physics.relativity.any())
    throw InputError("--pn is for the Hermite schemes; the leapfrog follows no tight pairs");
}

void check_model(const RunSettings& settings) {
  check_model_settings(settings.model);
  const Units units = settings.model.units();
  if (!settings.reading.units.empty() && Units::parse(settings.reading.units) != units) {
    throw InputError(
        "--units: this model is in {} units. Models are in Msun,pc,km/s with --half-mass-radius, and in "
        "nbody units without it",
        units.name());
  }
}

}  // namespace

Options RunSettings::options() {
  Options all;
  for (const OptionGroup& group : groups()) all.insert(all.end(), group.options.begin(), group.options.end());
  return all;
}

void RunSettings::set(const OptionValues& values, const std::string& origin) {
  const Options all = options();
  for (const auto& [name, value] : values) {
    const auto option = std::ranges::find(all, name, &Option::name);
    if (option == all.end()) {
      std::string dashed = name;
      std::ranges::replace(dashed, '_', '-');
      const bool near_miss = std::ranges::find(all, dashed, &Option::name) != all.end();
      throw InputError("{}: unknown key '{}'; {}", origin, name,
                       near_miss ? "write " + dashed : "the keys are the options in `tucana run --help`");
    }
    naming_option(fmt::format("{}: {}", origin, name), [&option, &text = value] { option->set(text); });
  }
}

OptionValues RunSettings::values() const {
  RunSettings copy = *this;
  OptionValues in_force;
  for (const Option& option : copy.options()) {
    if (const auto value = option.get()) in_force[option.name] = *value;
  }
  return in_force;
}

void RunSettings::resolve(const StarTable& stars) {
  reading.units = stars.units.name();
  if (until) convert(*until, "--until", stars.units);
  if (every) convert(*every, "--every", stars.units);
  if (dt) convert(*dt, "--dt", stars.units);
  if (softening) convert(*softening, "--softening", stars.units);
  physics.resolve(stars.units);
  if (end() < stars.time) {
    throw InputError("--until is the end time, and {} is before the start at t = {}", end(), stars.time);
  }
  if (!every) return;
  if (end() - stars.time > most_snapshots * snapshot_interval()) {
    throw InputError("--every {} would give {:.3g} snapshots; the limit is {}", snapshot_interval(),
                     (end() - stars.time) / snapshot_interval(), most_snapshots);
  }
  if (snapshot_interval() < 1e-13 * std::abs(end())) {
    throw InputError("--every {} is too short to tell times near {} apart", snapshot_interval(), end());
  }
}

void RunSettings::prepare(Input& stars, const Notify& notify) {
  if (stars.softening > 0 && !softening) {
    notify(fmt::format("note: the stars come from a run with --softening {}, and this one has none",
                       stars.softening));
  }
  physics.prepare(stars, scheme, notify);
}

EngineSettings RunSettings::integrator() const {
  return {.scheme = scheme,
          .precision = precision,
          .neighbours = neighbours,
          .eta = eta.value_or(0),
          .dt = dt ? dt->value : 0,
          .softening = softening ? softening->value : 0,
          .mergers = physics.mergers(),
          .relativity = physics.relativity,
          .frequent_checks = physics.escape != PhysicsSettings::Escape::never,
          .field = physics.field};
}

void RunSettings::adopt(const EngineSettings& in_force) {
  precision = in_force.precision;
  neighbours = in_force.neighbours;
  if (scheme != Scheme::leapfrog) eta = in_force.eta;
}

RunSettings choose_settings(const OptionValues& command_line, OptionValues config) {
  drop_overruled(config, command_line);
  const auto given = [&](const std::string& name) {
    return command_line.contains(name) || config.contains(name);
  };
  if (given("input") && given("model")) throw InputError("give either a file or --model, not both");
  if (!given("input") && !given("model")) {
    throw InputError("no stars: give a file, or a model such as --model plummer -n 1000");
  }
  RunSettings settings = merged(command_line, config);
  for (const auto& [option, reason] : unused_options(settings)) {
    if (given(option.name)) throw InputError("{} {}", option.flag(), reason);
  }
  if (settings.input.empty()) check_model(settings);
  check_physics(settings);
  if (settings.scheme == Scheme::leapfrog && !settings.dt)
    throw InputError("--integrator leapfrog needs --dt");
  if (!settings.until) {
    throw InputError(
        "--until is missing: give the end time, like --until 10 or, in physical units, --until 100Myr");
  }
  return settings;
}

}  // namespace tucana
