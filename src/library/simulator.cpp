#include <fstream>

#include "core/moments.hpp"
#include "core/numbers.hpp"
#include "core/temporary_folder.hpp"
#include "gravity/pair_sums.hpp"
#include "io/checks.hpp"
#include "io/options.hpp"
#include "io/write.hpp"
#include "models/model.hpp"
#include "models/options.hpp"
#include "run/simulation.hpp"
#include "tucana/tucana.hpp"

namespace tucana {
inline namespace v0 {
namespace {

StarTable to_particles(const Cluster& cluster) {
  if (cluster.stars.empty()) throw InputError("the cluster has no stars");
  StarTable stars{.time = cluster.time, .units = Units::parse(cluster.units)};
  const bool has_radii =
      std::ranges::any_of(cluster.stars, [](const Star& star) { return star.radius != 0; });
  for (const auto& [id, mass, x, v, radius] : cluster.stars) {
    stars.add(mass, {x[0], x[1], x[2]}, {v[0], v[1], v[2]});
    stars.id.back() = id;
    if (has_radii) stars.radius.push_back(radius);
  }
  if (!are_distinct(stars.id)) throw InputError("the stars' IDs are not distinct");
  return stars;
}

Cluster to_cluster(const StarTable& stars) {
  Cluster cluster{.time = stars.time, .units = stars.units.name()};
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i], v = stars.velocity[i];
    const double radius = stars.radius.empty() ? 0 : stars.radius[i];
    cluster.stars.push_back({stars.id[i], stars.mass[i], {x.x, x.y, x.z}, {v.x, v.y, v.z}, radius});
  }
  return cluster;
}

/// From a run's events.csv, since only that file knows which events a redo has undone.
std::vector<Loss> read_losses(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::string header;
  std::getline(stream, header);
  const auto names = split(header, ',');
  std::vector<Loss> losses;
  for (std::string line; std::getline(stream, line);) {
    const auto cells = split(line, ',');
    const auto cell = [&](std::string_view name) {
      return cells.at(std::ranges::find(names, name) - names.begin());
    };
    const auto number = [&](std::string_view name) { return parse_real(cell(name)); };
    const bool is_merger = cell("kind") == name(Event::Kind::merger);
    if (!is_merger && cell("kind") != name(Event::Kind::escape)) continue;
    Loss loss{.kind = is_merger ? Loss::Kind::merger : Loss::Kind::escape,
              .time = number("time"),
              .mass = number("mass"),
              .position = {number("x"), number("y"), number("z")},
              .velocity = {number("vx"), number("vy"), number("vz")},
              .energy = number("energy")};
    const std::string ids = fmt::format("{} {} {}", cell("id1"), cell("id2"), cell("more_ids"));
    for (const std::string_view id : split(trimmed(ids), ' ')) loss.ids.push_back(parse_count(id));
    losses.push_back(std::move(loss));
  }
  return losses;
}

/// Throws unless each setting is among the options, and suits it.
void set_options(const Settings& settings, const Options& options) {
  for (const auto& [name, value] : settings) {
    const auto option = std::ranges::find(options, name, &Option::name);
    if (option == options.end()) throw InputError("there is no setting '{}' here", name);
    naming_option(name, [&option, &text = value] { option->set(text); });
  }
}

/// Options of a run that the arguments replace, or that are about its folder and its process.
void refuse_program_options(const Settings& settings) {
  for (const char* name :
       {"input", "model", "units", "format", "columns", "until", "every", "out", "overwrite", "device",
        "kernel-dir", "wall-limit", "checkpoint-every", "timing", "json"}) {
    if (settings.contains(name)) throw InputError("there is no setting '{}' here", name);
  }
}

}  // namespace

struct Simulator::Parts {
  explicit Parts(const DeviceOptions& options) : device(options) {}

  const Notify& notify() const { return device.options().notify; }

  Device device;
  PairSums sums{device};
  std::vector<Loss> losses;
};

Simulator::Simulator(const std::string& device, std::function<void(const std::string&)> tell)
    : parts_(std::make_unique<Parts>(
          DeviceOptions{.selector = device, .notify = tell ? std::move(tell) : ignore_message})) {}

Simulator::~Simulator() = default;

Cluster Simulator::read(const std::filesystem::path& file, const Settings& settings) {
  ReadOptions options;
  set_options(settings, read_options(options));
  const Input input = read_particles(file, options);
  for (const std::string& note : input.notes)
    parts_->notify()(fmt::format("note: {}: {}", file.string(), note));
  if (const std::string physics = input.recorded_physics(); !physics.empty()) {
    parts_->notify()(
        fmt::format("note: the stars come from a run with {}, which a Cluster does not hold", physics));
  }
  const StarTable& stars = input.stars;
  refuse_doubtful_units(input, [&] { return potential_energy(stars, parts_->sums(stars, stars.size())); });
  return to_cluster(stars);
}

Cluster Simulator::make(const std::string& model, std::size_t stars, const Settings& settings) {
  ModelSettings chosen;
  set_options({{"model", model}}, {profile_option(chosen)});
  set_options(settings, model_options(chosen));
  set_options({{"n", std::to_string(stars)}}, model_options(chosen));
  return to_cluster(make_model(chosen, std::ref(parts_->sums), parts_->notify()));
}

Report Simulator::advance(Cluster& cluster, double until, const Settings& settings) {
  refuse_program_options(settings);
  // The stars go through a file, and so through every check that input gets.
  const TemporaryFolder temporary;
  OptionValues values = settings;
  values["input"] = temporary.path() / "cluster.hdf5";
  values["out"] = temporary.path() / "run";
  values["until"] = fmt::format("{}", until);
  RunSettings chosen = choose_settings(values);
  write(chosen.input, cluster);
  Input input = read_particles(chosen.input);
  chosen.resolve(input.stars);
  if (chosen.integrator().softening == 0) refuse_coincident_stars(input);
  const auto integrator = prepare_run(parts_->device, chosen, input, parts_->notify());
  const RunFolder folder = RunFolder::create(chosen.out, false);
  try {
    const Checkpoint run = simulate(Checkpoint::at_start(chosen, std::move(input.stars)), *integrator, folder,
                                    {.notify = parts_->notify()});
    Cluster advanced = to_cluster(read_particles(folder.snapshot(run.output.snapshots - 1)).stars);
    parts_->losses = read_losses(folder.table(event_table));
    cluster = std::move(advanced);
    const Errors errors = run.ledger.errors(run.tally.latest);
    return {run.tally.latest.energy(), errors.energy, errors.cluster_energy, run.tally.counts.steps};
  } catch (const AccuracyError& error) {
    // The further lines are about the folder, which is soon gone.
    throw AccuracyError("{} Try a smaller eta or dt, more softening or a larger max-error.",
                        split(error.what(), '\n').front());
  }
}

const std::vector<Loss>& Simulator::losses() const { return parts_->losses; }

void write(const std::filesystem::path& file, const Cluster& cluster) {
  check_output(file, true);
  write_particles(file, to_particles(cluster));
}

}  // namespace v0
}  // namespace tucana
