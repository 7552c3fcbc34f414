#include "run/outputs.hpp"

#include "core/stopwatch.hpp"
#include "io/atomic_file.hpp"
#include "run/rows.hpp"
#include "run/signatures.hpp"

namespace tucana {
namespace {

/// Only what decides the trajectory, so that a snapshot has the same bytes whatever the run's end.
RunAttributes attributes_of(const Checkpoint& run) {
  const EngineSettings settings = run.settings.integrator();
  const bool leapfrog = settings.scheme == Scheme::leapfrog;
  RunAttributes attributes{{signatures::snapshot, std::string(name(settings.scheme))},
                           {"Precision", std::string(name(settings.precision))},
                           {"Neighbours", std::string(name(settings.neighbours))},
                           {leapfrog ? "Dt" : "Eta", leapfrog ? settings.dt : settings.eta},
                           {"Softening", settings.softening},
                           {"MaxError", run.settings.max_error},
                           {"Device", run.device}};
  const PhysicsSettings& physics = run.settings.physics;
  if (!physics.field.empty()) attributes.emplace_back("Field", join(physics.fields, "\n"));
  return attributes;
}

std::size_t bytes_of(const State& state) {
  std::size_t bytes = 0;
  for (const auto& [name, array] : state.arrays) {
    bytes += std::visit([](const auto& values) { return std::span(values).size_bytes(); }, array);
  }
  return bytes;
}

}  // namespace

std::size_t bytes_of(const Sample& sample) {
  return sample.position.size() * (2 * sizeof(Vec3) + 3 * sizeof(double) + 2 * sizeof(std::size_t));
}

Outputs::Outputs(const RunFolder& folder, Checkpoint& run, const Notify& notify)
    : folder_(folder), stars_(run.stars), attributes_(attributes_of(run)), position_(run.output) {
  folder.remove_from_snapshot(position_.snapshots);
  // A run's first file is a checkpoint, so that whatever looks like a run can be resumed.
  if (!run.has_begun()) tucana::write_checkpoint(folder, run);
  for (std::size_t table = 0; table < table_files.size(); ++table) {
    const std::filesystem::path path = folder.table(Table{table});
    AppendedFile& file = tables_.emplace_back(path);
    const std::uint64_t marked_size = run.marked_table_size[table];
    const std::uint64_t found = file.cut_to_whole_lines(marked_size);
    if (found < marked_size) {
      notify(fmt::format("warning: {} was changed or removed, so rows are missing from it", path.string()));
    }
    const std::string header = found == 0 ? table_header(Table{table}, run.settings.physics) : "";
    file.append(header);
    sizes_[table] = {found + header.size()};
    run.trajectory.marked_output.table_additions[table] = 0;
    append(Table{table}, std::exchange(run.unchecked_rows[table], {}));
    position_.table_additions[table] = 1;
  }
}

void Outputs::go_back(const OutputPosition& position) {
  position_ = position;
  queue_.add(0, [this, position] {
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      sizes_[table].resize(position.table_additions[table] + 1);
      tables_[table].cut_to(sizes_[table].back());
    }
  });
}

void Outputs::add_row(Table table, std::string row) {
  add_row(table, 0, [row = std::move(row)] { return row; });
}

void Outputs::add_row(Table table, std::size_t bytes, std::function<std::string()> make_row) {
  ++position_.table_additions[table];
  queue_.add(bytes, [this, table, make_row = std::move(make_row)] { append(table, make_row()); });
}

void Outputs::append(Table table, std::string_view text) {
  tables_[table].append(text);
  sizes_[table].push_back(sizes_[table].back() + text.size());
}

void Outputs::add_snapshot(std::shared_ptr<const Sample> sample, double time) {
  write_stars(folder_.snapshot(position_.snapshots++), std::move(sample), time);
  position_.snapshot_time = time;
}

void Outputs::write_settings(std::string toml) {
  queue_.add(0, [this, toml = std::move(toml)] { write_atomically(folder_.settings(), toml); });
}

void Outputs::write_checkpoint(Checkpoint checkpoint) {
  checkpoint.output = position_;
  const std::size_t bytes =
      checkpoint.trajectory.integrator ? bytes_of(*checkpoint.trajectory.integrator) : 0;
  queue_.add(bytes, [this, run = std::move(checkpoint)]() mutable {
    const Stopwatch watch;
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      const std::uint64_t marked_size = sizes_[table].at(run.trajectory.marked_output.table_additions[table]);
      run.marked_table_size[table] = marked_size;
      run.unchecked_rows[table] = tables_[table].read(marked_size, sizes_[table].back() - marked_size);
      tables_[table].flush_to_disk();
    }
    tucana::write_checkpoint(folder_, run);
    checkpoint_seconds_ = watch.seconds();
  });
}

void Outputs::write_last_good(Sample sample, double time) {
  queue_.add(0, [this, first = position_.snapshots] { folder_.remove_from_snapshot(first); });
  write_stars(folder_.last_good(), std::make_shared<const Sample>(std::move(sample)), time);
}

void Outputs::write_stars(std::filesystem::path file, std::shared_ptr<const Sample> sample, double time) {
  const std::size_t bytes = bytes_of(*sample);
  queue_.add(bytes, [this, file = std::move(file), sample = std::move(sample), time] {
    StarTable stars = select(*stars_, sample->rows);
    stars.time = time;
    stars.mass = sample->mass;
    if (!sample->radius.empty()) stars.radius = sample->radius;
    stars.position = sample->position;
    stars.velocity = sample->velocity;
    write_snapshot(file, stars, sample->potential, attributes_);
  });
}

}  // namespace tucana
