#include <unistd.h>

#include <memory>
#include <set>

#include "analysis/bound.hpp"
#include "analyze_options.hpp"
#include "analyze_rows.hpp"
#include "commands.hpp"
#include "core/errors.hpp"
#include "core/lagrangian.hpp"
#include "io/checks.hpp"
#include "output/folder.hpp"
#include "status_line.hpp"

namespace tucana::app {
namespace {

namespace fs = std::filesystem;

struct Source {
  fs::path file;
  bool in_run = false;
};

/// The measurements of one file. Pairs are summed only if something needs them.
class Analysis {
 public:
  Analysis(const Input& input, bool in_run, AnalyzeOptions& options)
      : stars_(input.stars),
        options_(options),
        softening_(options.softening ? options.softening->in(stars_.units) : input.softening),
        field_(options.field_for(input)) {
    if (softening_ == 0) refuse_coincident_stars(input);
    if (in_run) potential_ = stored_potential(stars_, softening_);
    refuse_doubtful_units(input, [&] { return potential_energy(stars_, potential()); });
    if (!std::isfinite(sums_.kinetic + norm(sums_.centre_of_mass))) {
      input.fail("its values are too large to compute with; check them and their units");
    }
    cluster_ = find_cluster(stars_, softening_, field_);
  }

  std::vector<Row> rows() {
    if (options_.lists_pairs()) return pair_rows(stars_, cluster_.multiples, options_.binaries);
    return options_.lists_bins() ? profile_rows() : std::vector<Row>{summary_row(summary())};
  }

 private:
  std::span<const double> potential() {
    if (potential_.empty()) potential_ = summed_ = options_.sums(stars_, stars_.size(), softening_);
    return potential_;
  }

  std::vector<double> potential_of_bodies() {
    return body_potentials(stars_, cluster_, potential(), softening_);
  }

  std::vector<Body> find_bound(const std::vector<double>& phi) {
    const auto sum = [this](const StarTable& stars) {
      return options_.sums.on_device(stars, stars.size(), softening_);
    };
    return bound_bodies(cluster_, phi, potential_of_points(cluster_, stars_.units, softening_, sum));
  }

  bool uses_density_centre() const {
    return cluster_.has_core && options_.centre != AnalyzeOptions::Centre::mass;
  }

  Vec3 centre_of(std::span<const Body> bodies) const {
    if (uses_density_centre()) return cluster_.core.centre;
    return bodies.empty() ? sums_.centre_of_mass : centre_of_mass(bodies).position;
  }

  SnapshotSummary summary() {
    const std::vector<Body>& bodies = cluster_.bodies();
    const std::vector<double> phi = potential_of_bodies();
    const std::vector<Body> bound = find_bound(phi);
    const std::vector<Body>& chosen = options_.bound_only ? bound : bodies;
    SnapshotSummary summary{.time = stars_.time,
                            .stars = stars_.size(),
                            .sums = sums_,
                            .potential = potential_energy(stars_, potential()),
                            .field_energy = field_.at(stars_.time).energy(stars_.mass, stars_.position),
                            .centre = centre_of(chosen),
                            .is_density_centre = uses_density_centre(),
                            .core = cluster_.core,
                            .fractions = options_.all_fractions(),
                            .bound_mass = centre_of_mass(bound).mass,
                            .tidal_radius = tidal_radius(cluster_, bound),
                            .census = cluster_.multiples.census(),
                            .kT = cluster_.multiples.kT};
    summary.radii = lagrangian_radii(chosen, summary.centre, summary.fractions);
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const Vec3 v = bodies[i].velocity - sums_.mean_velocity;
      summary.body_kinetic += bodies[i].mass * dot(v, v) / 2;
      summary.body_potential += bodies[i].mass * phi[i] / 2;
    }
    return summary;
  }

  std::vector<Row> profile_rows() {
    const ProfileSettings settings = options_.profile_settings(stars_.units);
    const std::vector<Body> chosen =
        options_.bound_only ? find_bound(potential_of_bodies()) : cluster_.bodies();
    std::vector<Row> rows;
    for (const Bin& bin : radial_profile(chosen, centre_of(chosen), settings)) {
      rows.push_back(profile_row(stars_.time, bin, settings.line_of_sight.has_value()));
    }
    return rows;
  }

  const StarTable& stars_;
  AnalyzeOptions& options_;
  double softening_;
  Field field_;
  Moments sums_ = moments(stars_);
  std::vector<double> summed_;
  std::span<const double> potential_;  ///< the file's, or `summed_`
  Cluster cluster_;
};

std::vector<Source> list_sources(const AnalyzeOptions& options) {
  std::vector<Source> sources;
  for (const fs::path& path : options.paths) {
    std::error_code failure;
    const fs::file_status status = fs::status(path, failure);
    if (failure) throw InputError("{}: {}", path.string(), failure.message());
    if (!is_directory(status)) {
      sources.push_back({path});
    } else if (options.last_only) {
      sources.push_back({list_snapshots(path).back(), true});
    } else {
      for (const fs::path& file : list_snapshots(path)) sources.push_back({file, true});
    }
  }
  return sources;
}

Row example_row(const AnalyzeOptions& options) {
  if (options.lists_pairs()) return example_pair_row(options.binaries);
  if (options.lists_bins()) return profile_row(0, {}, options.line_of_sight.has_value());
  return summary_row({.fractions = options.all_fractions(), .radii = options.all_fractions()});
}

/// What the reader of the table needs to know and cannot see in it.
std::vector<std::string> notes_on(const Input& input, const AnalyzeOptions& options) {
  std::vector<std::string> notes = input.notes;
  const Units& units = input.stars.units;
  if (!units.is_nbody()) {
    const std::string time = units.name(Dimension::time);
    const std::string size = fmt::format(" = {:.6g} Myr", units.si(Dimension::time) / (1e6 * si::year));
    notes.push_back(fmt::format("the results are in {}, with times in {}{}", units.name(), time,
                                find_unit(time, Dimension::time) ? "" : size));
  }
  if (!options.softening && input.softening > 0) {
    notes.push_back(fmt::format("using the run's softening, {}", input.softening));
  }
  if (!options.field && !input.field.empty()) {
    notes.push_back("using the run's field, " + input.field.description());
  }
  return notes;
}

Exit analyze(AnalyzeOptions& options) {
  options.check();
  const std::vector<Source> sources = list_sources(options);
  RowPrinter printer(options.json, example_row(options));
  StatusLine status;
  std::optional<Units> earlier_units;
  std::set<std::string> told;
  for (std::size_t done = 0; const Source& source : sources) {
    if (status.due()) status.show(fmt::format("{} of {} snapshots analysed", done, sources.size()));
    const Input input = read_particles(source.file, options.reading);
    if (input.stars.units != earlier_units.value_or(input.stars.units)) {
      input.fail(
          fmt::format("its units are {}, which are not those of the files before it; analyze it on its own",
                      input.stars.units.name()));
    }
    earlier_units = input.stars.units;
    for (const std::string& note : notes_on(input, options)) {
      if (told.insert(note).second) status.tell(fmt::format("note: {}: {}", source.file.string(), note));
    }
    const std::vector<Row> rows = Analysis(input, source.in_run, options).rows();
    if (isatty(STDOUT_FILENO) != 0) status.erase();
    printer.print(rows);
    ++done;
  }
  status.erase();
  printer.finish();
  return Exit::done;
}

}  // namespace

void add_analyze(CLI::App& program) {
  const auto options = std::make_shared<AnalyzeOptions>();
  Command command(program, "analyze",
                  "Measure energies, radii, bound mass and binaries: a row for each snapshot");
  options->declare(command);
  command.footer(
      "Examples:\n"
      "  tucana analyze tucana-run > radii.csv\n"
      "  tucana analyze dat.10 --units Msun,pc,km/s --binaries\n"
      "  tucana analyze tucana-run --last --projected z --json");
  command.action([options] { return analyze(*options); });
}

}  // namespace tucana::app
