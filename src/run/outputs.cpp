#include "run/outputs.hpp"

#include "core/stopwatch.hpp"
#include "io/atomic_file.hpp"

namespace tucana {
namespace {

/// Only what decides the trajectory, so that a snapshot has the same bytes whatever the run's end.
RunAttributes attributes_of(const Checkpoint& run) {
  const IntegratorSettings settings = run.settings.integrator();
  const bool leapfrog = settings.scheme == Scheme::leapfrog;
  return {{"Integrator", std::string(name(settings.scheme))},
          {"Precision", std::string(name(settings.precision))},
          {"Neighbours", std::string(name(settings.neighbours))},
          {leapfrog ? "Dt" : "Eta", leapfrog ? settings.dt : settings.eta},
          {"Softening", settings.softening},
          {"MaxError", run.settings.max_error},
          {"Device", run.device}};
}

std::size_t bytes_of(const State& state) {
  std::size_t bytes = 0;
  for (const auto& [name, array] : state.arrays) {
    bytes += std::visit([](const auto& values) { return std::span(values).size_bytes(); }, array);
  }
  return bytes;
}

}  // namespace

Outputs::Outputs(const RunFolder& folder, Checkpoint& run, const Notify& notify)
    : folder_(folder), stars_(run.stars), attributes_(attributes_of(run)), position_(run.output) {
  folder.remove_from_snapshot(position_.snapshots);
  // A run's first file is a checkpoint, so that whatever looks like a run can be resumed.
  if (!run.has_begun()) tucana::write_checkpoint(folder, run);
  for (std::size_t table = 0; table < table_files.size(); ++table) {
    const std::filesystem::path path = folder.table(Table{table});
    AppendedFile& file = tables_.emplace_back(path);
    std::uint64_t& marked_size = run.trajectory.marked_output.table_size[table];
    const std::uint64_t found = file.cut_to_whole_lines(marked_size);
    if (found < marked_size) {
      notify(fmt::format("warning: {} was changed or removed, so rows are missing from it", path.string()));
    }
    const std::string_view header = found == 0 ? table_files[table].header : "";
    file.append(header);
    marked_size = found + header.size();
    file.append(run.unchecked_rows[table]);
    position_.table_size[table] = marked_size + std::exchange(run.unchecked_rows[table], {}).size();
  }
}

void Outputs::go_back(const OutputPosition& position) {
  position_ = position;
  queue_.add(0, [this, position] {
    for (std::size_t table = 0; table < tables_.size(); ++table) {
      tables_[table].cut_to(position.table_size[table]);
    }
  });
}

void Outputs::add_row(Table table, std::string row) {
  position_.table_size[table] += row.size();
  queue_.add(0, [this, table, row = std::move(row)] { tables_[table].append(row); });
}

void Outputs::add_snapshot(Sample sample, double time) {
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
      const std::uint64_t marked_size = run.trajectory.marked_output.table_size[table];
      run.unchecked_rows[table] =
          tables_[table].read(marked_size, run.output.table_size[table] - marked_size);
      tables_[table].flush_to_disk();
    }
    tucana::write_checkpoint(folder_, run);
    checkpoint_seconds_ = watch.seconds();
  });
}

void Outputs::write_last_good(Sample sample, double time) {
  queue_.add(0, [this, first = position_.snapshots] { folder_.remove_from_snapshot(first); });
  write_stars(folder_.last_good(), std::move(sample), time);
}

void Outputs::write_stars(std::filesystem::path file, Sample sample, double time) {
  const std::size_t bytes = stars_->size() * (2 * sizeof(Vec3) + sizeof(double));
  queue_.add(bytes, [this, file = std::move(file), sample = std::move(sample), time]() mutable {
    Particles stars = *stars_;
    stars.time = time;
    stars.position = std::move(sample.position);
    stars.velocity = std::move(sample.velocity);
    write_snapshot(file, stars, sample.potential, attributes_);
  });
}

}  // namespace tucana
