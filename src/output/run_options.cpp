// The options that a run adds to those of its simulation.

#include <algorithm>

#include "core/numbers.hpp"
#include "io/options.hpp"
#include "models/options.hpp"
#include "output/run_settings.hpp"
#include "simulation/option_rows.hpp"

namespace tucana {
namespace {

using namespace option_rows;

/// Wall time in seconds. Nothing for the word `unset`.
std::optional<double> parse_duration(Text text, std::string_view unset) {
  if (lower_case(text) == unset) return {};
  const std::size_t digits = std::min(text.find_first_not_of("0123456789.e+-"), text.size());
  const std::string unit = lower_case(trimmed(std::string_view(text).substr(digits)));
  const std::map<std::string, double> seconds{{"", 1},     {"s", 1},    {"m", 60},
                                              {"min", 60}, {"h", 3600}, {"d", 86400}};
  if (digits == 0 || !seconds.contains(unit)) {
    throw InputError("'{}' is not a duration like 90s, 30m, 23.5h or 2d, nor '{}'", text, unset);
  }
  const double duration = positive(parse_real(text.substr(0, digits))) * seconds.at(unit);
  if (!std::isfinite(duration)) throw InputError("{} is too long", text);
  return duration;
}

Text not_empty(Text text) {
  if (text.empty()) throw InputError("the value is empty");
  return text;
}

/// The path of something that is read is recorded as an absolute one, so that it is found again from another
/// working folder.
Option path_option(std::string name, std::string label, std::string help, std::filesystem::path& target) {
  return {std::move(name), std::move(label), std::move(help), [&](Text text) { target = not_empty(text); },
          [&] { return target.empty() ? Value() : std::filesystem::absolute(target).string(); }};
}

Options file_rows(RunSettings& s) {
  Options rows = read_options(s.reading);
  rows.insert(rows.begin(), path_option("input", "FILE", "The stars: a text table or an HDF5 file", s.input));
  return rows;
}

Options model_rows(RunSettings& s) {
  Options rows = model_options(s.model);
  rows.insert(rows.begin(), profile_option(s.model));
  for (Option& row : rows) row.get = [&s, get = row.get] { return s.input.empty() ? get() : Value(); };
  return rows;
}

Options output_rows(RunSettings& s) {
  return {
      {"until", "T", "End time, in the input's units or like 100Myr; one before the start runs backwards",
       [&](Text text) { s.until = Quantity::parse(text, Dimension::time); }, [&] { return shown(s.until); }},
      quantity_option("every", "DT", "Time between snapshots (default: only the first and the last)",
                      Dimension::time, s.every),
      {"out", "DIR", "Run folder (default tucana-run)", [&](Text text) { s.out = not_empty(text); },
       [&] { return s.out.string(); }, 'o'},
      switch_option("overwrite", "Replace the run that is in that folder", s.overwrite),
      switch_option("json", "Print the result as JSON", s.json),
      switch_option("timing", "Also print the time of each kernel and transfer", s.timing),
  };
}

Options machine_rows(RunSettings& s) {
  return {
      list_option(
          "device", "D",
          "gpu, cpu, all, an index from `tucana devices`, or part of a name; repeat it to share the work",
          s.devices, [](Text text) { not_empty(text); }),
      path_option("kernel-dir", "DIR", "Kernel sources there replace the built-in ones", s.kernel_dir),
      {"wall-limit", "D", "Like 90s or 23h: stop within this time, ready to resume (default none)",
       [&](Text text) { s.wall_limit = parse_duration(text, "none"); },
       [&] { return shown(s.wall_limit, "s"); }},
      {"checkpoint-every", "D", "Wall time between checkpoints, like 10m (default auto)",
       [&](Text text) { s.checkpoint_every = parse_duration(text, "auto"); },
       [&] { return shown(s.checkpoint_every, "s"); }},
  };
}

/// The physics and the model each have a row for a seed. Makes the model's, which is the later, serve both.
void share_seed(std::vector<OptionGroup>& groups) {
  std::optional<Option> of_physics;
  for (OptionGroup& group : groups) {
    const auto row = std::ranges::find(group.options, "seed", &Option::name);
    if (row == group.options.end()) continue;
    if (!of_physics) {
      of_physics = *row;
      group.options.erase(row);
      continue;
    }
    row->help = "Seed of the model, and of kicks and recoils (default 1)";
    row->set = [one = row->set, other = of_physics->set](Text text) {
      one(text);
      other(text);
    };
    row->get = [one = row->get, other = of_physics->get] { return one() ? one() : other(); };
  }
}

}  // namespace

std::vector<OptionGroup> RunSettings::groups() {
  std::vector<OptionGroup> all = SimulationSettings::groups();
  all.insert(all.begin(), {{"Stars from a file", file_rows(*this)}, {"Output", output_rows(*this)}});
  all.insert(all.end(), {{"Machine", machine_rows(*this)}, {"Stars from a model", model_rows(*this)}});
  share_seed(all);
  return all;
}

}  // namespace tucana
