#include "run/checkpoint.hpp"

#include "engine/format1.hpp"
#include "run/record_file.hpp"
#include "run/signatures.hpp"

namespace tucana {
namespace {

namespace fs = std::filesystem;

/// Raise this when older releases could misread a file. A record that is added later must be optional, so
/// that every older checkpoint still opens.
constexpr std::uint64_t format_version = 2;
const std::string version_record(signatures::checkpoint);

// Each `transfer` both writes and reads: `file` is a records::Writer or a records::Reader.

void transfer_reading(auto& file, const std::string& name, auto& reading) {
  file(name + "/time", reading.time);
  file(name + "/kinetic", reading.kinetic);
  file(name + "/potential", reading.potential);
  file(name + "/internal_kinetic", reading.internal_kinetic);
  file(name + "/internal_potential", reading.internal_potential);
  file(name + "/group_energy", reading.subsystem_energy);
  file(name + "/momentum", reading.momentum);
  file(name + "/angular_momentum", reading.angular_momentum);
  file.optional(name + "/field_energy", reading.field_energy);
  file.optional(name + "/stars_lost", reading.stars_lost);
  file.optional(name + "/escaped/stars", reading.escaped.stars);
  file.optional(name + "/escaped/energy", reading.escaped.energy);
  file.optional(name + "/escaped/internal_energy", reading.escaped.internal_energy);
  file.optional(name + "/escaped/momentum", reading.escaped.momentum);
  file.optional(name + "/escaped/angular_momentum", reading.escaped.angular_momentum);
  file.optional(name + "/tidal_energy", reading.tidal_energy);
  file.optional(name + "/dissipated_energy", reading.dissipated_energy);
  file.optional(name + "/dissipated_angular_momentum", reading.dissipated_angular_momentum);
  file.optional(name + "/most_tidal_energy", reading.most_tidal_energy);
}

void transfer_position(auto& file, const std::string& name, auto& position) {
  file(name + "/snapshots", position.snapshots);
  file(name + "/snapshot_time", position.snapshot_time);
  file(name + "/logged_check_time", position.logged_check_time);
}

void transfer_table(auto& file, std::size_t table, auto& run) {
  const std::string name = fmt::format("tables/{}", table_files[table]);
  file(name + "/marked_size", run.marked_table_size[table]);
  file(name + "/unchecked_rows", run.unchecked_rows[table]);
}

void transfer_stars(auto& file, auto& stars) {
  file("stars/time", stars.time);
  file("stars/id", stars.id);
  file("stars/mass", stars.mass);
  file("stars/position", stars.position);
  file("stars/velocity", stars.velocity);
  file("stars/radius", stars.radius);
  for (std::size_t k = 0; k < stars.extra.size(); ++k) {
    file(fmt::format("stars/column_name/{}", k), stars.extra[k].name);
    file(fmt::format("stars/column_values/{}", k), stars.extra[k].values);
  }
}

void transfer_run(auto& file, auto& run) {
  file("device", run.device);
  file("driver", run.driver);
  file("program_version", run.program_version);
  file("schedule/start", run.schedule.start);
  file("schedule/every", run.schedule.every);
  file("schedule/ends", run.schedule.ends);
  transfer_reading(file, "ledger/start", run.ledger.start);
  file("ledger/momentum_scale", run.ledger.momentum_scale);
  file("ledger/angular_momentum_scale", run.ledger.angular_momentum_scale);
  file.optional("ledger/axial", run.ledger.axial);
  file("guard/halvings", run.trajectory.guard.halvings);
  file("guard/hold", run.trajectory.guard.hold);
  file("guard/patience", run.trajectory.guard.patience);
  file("guard/on_trial", run.trajectory.guard.on_trial);
  file("guard/tolerated", run.trajectory.guard.tolerated);
  transfer_reading(file, "marked", run.trajectory.marked);
  transfer_position(file, "marked_output", run.trajectory.marked_output);
  transfer_position(file, "output", run.output);
  file("tally/time", run.tally.time);
  transfer_reading(file, "tally/latest", run.tally.latest);
  file("tally/steps", run.tally.counts.steps);
  file("tally/far_steps", run.tally.counts.far_steps);
  file("tally/blocks", run.tally.counts.blocks);
  file("tally/redos", run.tally.redos);
  file("tally/seconds", run.tally.seconds);
  for (std::size_t table = 0; table < table_files.size(); ++table) transfer_table(file, table, run);
}

bool has_one_row_each(const StarTable& stars) {
  const auto fits = [&](const auto& values) { return values.size() == stars.size(); };
  return stars.size() > 0 && fits(stars.id) && fits(stars.position) && fits(stars.velocity) &&
         (stars.radius.empty() || fits(stars.radius)) &&
         std::ranges::all_of(stars.extra,
                             [&](const Column& column) { return std::visit(fits, column.values); });
}

bool is_in_order(const Schedule& schedule, double reached) {
  const auto is_finite = [](double time) { return std::isfinite(time); };
  return !schedule.ends.empty() && std::ranges::all_of(schedule.ends, is_finite) &&
         std::ranges::is_sorted(schedule.ends) && is_finite(schedule.start) && is_finite(schedule.every) &&
         schedule.every >= 0 && schedule.start <= reached && reached <= schedule.end();
}

/// The checksum shows that the file is as it was written, but not that a sound run wrote it.
void check_records(const Checkpoint& run, const fs::path& path) {
  const auto require = [&](bool holds, std::string_view what) {
    if (!holds) throw InputError("{} is not a valid checkpoint: see its records of {}", path.string(), what);
  };
  const Guard& guard = run.trajectory.guard;
  require(has_one_row_each(*run.stars), "the stars");
  require(is_in_order(run.schedule, run.output.snapshot_time) && run.tally.time >= run.output.snapshot_time,
          "the times");
  require(guard.halvings >= 0 && guard.halvings <= Guard::max_halvings && std::in_range<int>(guard.hold) &&
              std::in_range<int>(guard.patience),
          "the guard");
  require(!run.has_begun() || run.trajectory.integrator, "the integrator");
}

Checkpoint read_file(const fs::path& path) {
  records::Reader file(path);
  std::uint64_t version = 0;
  file(version_record, version);
  if (version > format_version) {
    throw InputError("{} has format version {}, and this tucana knows only up to {}: use a newer release",
                     path.string(), version, format_version);
  }
  Checkpoint run;
  transfer_run(file, run);

  OptionValues settings;
  for (const std::string& name : file.names_after("settings/")) file("settings/" + name, settings[name]);
  run.settings.set(settings, path.string());

  StarTable stars;
  std::string units;
  file("stars/units", units);
  stars.units = Units::parse(units);
  run.settings.physics.resolve(stars.units);
  stars.extra.resize(file.names_after("stars/column_name/").size());
  transfer_stars(file, stars);
  run.stars = std::make_shared<const StarTable>(std::move(stars));

  State state;
  for (const std::string& name : file.names_after("integrator/"))
    file("integrator/" + name, state.arrays[name]);
  if (version == 1 && !state.arrays.empty()) state = engine_state_from_format1(std::move(state));
  if (!state.arrays.empty()) run.trajectory.integrator = std::make_shared<const State>(std::move(state));
  check_records(run, path);
  return run;
}

}  // namespace

Checkpoint Checkpoint::at_start(RunSettings settings, StarTable stars) {
  const double start = stars.time;
  Schedule schedule{.start = start, .every = settings.snapshot_interval(), .ends = {settings.end()}};
  return {.settings = std::move(settings),
          .stars = std::make_shared<const StarTable>(std::move(stars)),
          .schedule = std::move(schedule),
          .tally = {.time = start},
          .output = {.snapshot_time = start}};
}

void Checkpoint::move_end() {
  if (settings.end() < tally.time) {
    throw InputError("--until: the run has already reached t = {}, which is past {}", tally.time,
                     settings.end());
  }
  schedule.move_end(settings.end(), output.snapshot_time);
}

void write_checkpoint(const RunFolder& folder, const Checkpoint& checkpoint) {
  records::Writer file(folder.checkpoint());
  file(version_record, format_version);
  transfer_run(file, checkpoint);
  for (const auto& [name, value] : checkpoint.settings.values()) file("settings/" + name, value);
  file("stars/units", checkpoint.stars->units.name());
  transfer_stars(file, *checkpoint.stars);
  if (const auto& state = checkpoint.trajectory.integrator) {
    for (const auto& [name, array] : state->arrays) file("integrator/" + name, array);
  }
  AtomicFile& whole = file.finish();
  std::error_code none_yet;
  fs::rename(folder.checkpoint(), folder.previous_checkpoint(), none_yet);
  whole.commit();
}

Checkpoint read_checkpoint(const RunFolder& folder, const Notify& notify) {
  // There is only a previous one if the run was killed while replacing it.
  if (!fs::exists(folder.checkpoint())) return read_file(folder.previous_checkpoint());
  try {
    return read_file(folder.checkpoint());
  } catch (const records::Damaged& damage) {
    if (!fs::exists(folder.previous_checkpoint())) throw;
    notify(fmt::format("warning: {}; using {}", damage.what(), folder.previous_checkpoint().string()));
    Checkpoint previous = read_file(folder.previous_checkpoint());
    fs::remove(folder.checkpoint());  // or it would take the good one's place
    return previous;
  }
}

}  // namespace tucana
