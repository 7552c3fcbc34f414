// NBODY6++GPU's `snap.40_*.h5part`, with a group `Step#k` for each output. Single stars, binaries and triples
// ("mergers") have separate arrays, in single precision. The Beijing version numbers them, as in `125 Bin rel
// X1`, and lists the members of most binaries among the single stars too. The older version has subgroups, as
// in `Binaries/XR1`.

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "io/particle_group.hpp"
#include "io/readers.hpp"
#include "io/table/table.hpp"
#include "io/text/cells.hpp"

namespace tucana {
namespace {

using Reals = std::vector<double>;
using Names = std::initializer_list<std::string_view>;

/// Places in the Beijing version's array `Scalars`, which the code calls N, TSTAR, TIDAL(4) and ZMET.
enum H5partScalar { star_count = 4, megayears = 5, coriolis = 29, metals = 35 };

/// The arrays of one kind of body. Each is asked for by all the names that it has in any version.
class Arrays {
 public:
  /// `prefix` is what the Beijing version puts before the names, and `subgroup` where the older one has them.
  Arrays(const hdf5::Object& step, std::string_view prefix, const std::string& subgroup)
      : is_in_subgroup_(!subgroup.empty() && step.has(subgroup)),
        group_(is_in_subgroup_ ? step.open(subgroup) : step) {
    for (const std::string& member : group_.members()) {
      std::string_view name = member;
      if (name.find_first_not_of("0123456789") == 3 && name[3] == ' ') name.remove_prefix(4);
      if (!is_in_subgroup_ && !name.starts_with(prefix)) continue;
      datasets_.emplace(name.substr(is_in_subgroup_ ? 0 : prefix.size()), member);
    }
  }

  bool has(Names names, std::string_view suffix = "") const { return find(names, suffix) != nullptr; }

  /// The first that is read sets the length of all.
  Reals read(Names names, std::string_view suffix = "") {
    const std::string* const member = find(names, suffix);
    if (member == nullptr) group_.fail(fmt::format("it has no array {}{}", *names.begin(), suffix));
    const hdf5::Object dataset = group_.open(*member);
    if (!size_) size_ = count_rows(dataset);
    return read_numbers(dataset, *size_);
  }

  std::vector<Vec3> read_vectors(Names names) {
    const Reals x = read(names, "1"), y = read(names, "2"), z = read(names, "3");
    std::vector<Vec3> vectors(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) vectors[i] = {x[i], y[i], z[i]};
    return vectors;
  }

 private:
  const std::string* find(Names names, std::string_view suffix) const {
    for (const std::string_view name : names) {
      for (const char* const ending : {"", "*"}) {
        const auto found = datasets_.find(fmt::format("{}{}{}", name, suffix, ending));
        if (found != datasets_.end()) return &found->second;
      }
    }
    return nullptr;
  }

  bool is_in_subgroup_;
  hdf5::Object group_;
  std::map<std::string, std::string> datasets_;  ///< their full names, by their short ones
  std::optional<std::size_t> size_;
};

struct H5partStar {
  Body body;
  std::array<double, 4> stellar{};  ///< radius, type, luminosity and temperature
};

/// The names and the stars of one member of each system; `member` is "1", "2" or "3", or empty for single
/// stars.
struct Members {
  Members(Arrays& arrays, std::string_view member)
      : names(arrays.read({"Name", "NAM"}, member)), stars(names.size()) {
    const Reals masses = arrays.read({"M"}, member);
    for (std::size_t i = 0; i < stars.size(); ++i) stars[i].body.mass = masses[i];
    if (!arrays.has({"KW"}, member)) return;
    const std::array columns{arrays.read({"RS", "R"}, member), arrays.read({"KW"}, member),
                             arrays.read({"L"}, member), arrays.read({"Teff", "TE"}, member)};
    for (std::size_t i = 0; i < stars.size(); ++i) {
      for (std::size_t k = 0; k < columns.size(); ++k) stars[i].stellar[k] = columns[k][i];
    }
  }

  Reals names;
  std::vector<H5partStar> stars;
};

/// Places two bodies about their centre of mass. The relative vectors point from the second to the first.
void place_pair(Body& first, Body& second, Vec3 x, Vec3 v, Vec3 separation, Vec3 relative_velocity) {
  const double share = second.mass / (first.mass + second.mass);
  first.position = x + share * separation;
  first.velocity = v + share * relative_velocity;
  second.position = x - (1 - share) * separation;
  second.velocity = v - (1 - share) * relative_velocity;
}

/// For a pair too wide to be regularised, custom_output.F averages the first member's y velocity with the
/// second's z velocity. This recovers the y velocity of the centre of mass.
double mended_y_velocity(double m1, double m2, Vec3 written, Vec3 relative) {
  const double mass = m1 + m2;
  const double second_z = written.z - m1 / mass * relative.z;
  const double first_y = (mass * written.y - m2 * second_z) / m1;
  return first_y - m2 / mass * relative.y;
}

class StepReader {
 public:
  StepReader(Input& input, const hdf5::Object& step) : input_(input), step_(step) {}

  table::Table read() {
    Arrays singles(step_, "", "");
    if (singles.has({"Scalars"})) scalars_ = Arrays(step_, "", "").read({"Scalars"});
    if (scalars_.size() <= metals) scalars_.clear();
    has_stellar_ = singles.has({"KW"});
    Members stars(singles, "");
    const auto x = singles.read_vectors({"X"}), v = singles.read_vectors({"V"});
    for (std::size_t i = 0; i < x.size(); ++i) {
      stars.stars[i].body.position = x[i];
      stars.stars[i].body.velocity = v[i];
      put(stars, i);
    }
    Arrays binaries(step_, "Bin ", "Binaries"), triples(step_, "Mer ", "Mergers");
    is_physical_ = total_mass(stars, binaries) > 1.5;  // It is at most 1 if the run has no physical scale.
    if (binaries.has({"M1"})) read_binaries(binaries);
    if (triples.has({"M1"})) read_triples(triples);
    return as_table();
  }

 private:
  static double total_mass(const Members& singles, Arrays& binaries) {
    double in_singles = 0, in_binaries = 0;
    for (const H5partStar& star : singles.stars) in_singles += star.body.mass;
    for (const char* name : {"M1", "M2"}) {
      for (const double mass : binaries.has({name}) ? binaries.read({name}) : Reals()) in_binaries += mass;
    }
    return std::max(in_singles, in_binaries);
  }

  void put(const Members& members, std::size_t i) {
    const auto name = text::to_whole_number(members.names[i]);
    if (!name) step_.fail(fmt::format("a star has the name {}, which is not valid", members.names[i]));
    stars_[*name] = members.stars[i];
  }

  /// Separations are in pc in some versions, and in au in others. The semi-major axes, always in au, tell
  /// which.
  double separation_unit(const std::vector<Vec3>& separations, const Reals& axes) const {
    if (!is_physical_) return 1;
    std::size_t too_small = 0;
    for (std::size_t i = 0; i < axes.size(); ++i)
      too_small += norm(separations[i]) < 1e-4 * std::abs(axes[i]);
    return 2 * too_small > axes.size() ? 1 : parse_unit("au", Dimension::length).si / si::parsec;
  }

  void read_binaries(Arrays& arrays) {
    Members first(arrays, "1"), second(arrays, "2");
    const auto x = arrays.read_vectors({"cm X", "XC"}), v = arrays.read_vectors({"cm V", "VC"});
    const auto dx = arrays.read_vectors({"rel X", "XR"}), dv = arrays.read_vectors({"rel V", "VR"});
    const double unit = separation_unit(dx, arrays.read({"A[au]", "A"}));
    const Reals kinds = arrays.has({"cm KW", "KWC"}) ? arrays.read({"cm KW", "KWC"}) : Reals(x.size());
    std::size_t mended = 0;
    for (std::size_t i = 0; i < x.size(); ++i) {
      Body &a = first.stars[i].body, &b = second.stars[i].body;
      Vec3 velocity = v[i];
      if (constexpr double wide_pair = -1; kinds[i] == wide_pair) {
        if (stars_.contains(text::to_whole_number(first.names[i]).value_or(0))) continue;
        velocity.y = mended_y_velocity(a.mass, b.mass, v[i], dv[i]);
        ++mended;
      }
      place_pair(a, b, x[i], velocity, unit * dx[i], dv[i]);
      put(first, i);
      put(second, i);
    }
    if (mended == 0) return;
    input_.notes.push_back(
        fmt::format("mended the y velocities of {} wide pairs, which NBODY6++GPU writes wrongly", mended));
  }

  void read_triples(Arrays& arrays) {
    Members first(arrays, "1"), second(arrays, "2"), third(arrays, "3");
    const auto x = arrays.read_vectors({"XC"}), v = arrays.read_vectors({"VC"});
    const auto inner_dx = arrays.read_vectors({"XR0"}), inner_dv = arrays.read_vectors({"VR0"});
    const auto outer_dx = arrays.read_vectors({"XR1"}), outer_dv = arrays.read_vectors({"VR1"});
    const double unit = separation_unit(outer_dx, arrays.read({"A1[au]", "A1"}));
    for (std::size_t i = 0; i < x.size(); ++i) {
      Body inner{first.stars[i].body.mass + second.stars[i].body.mass};
      place_pair(inner, third.stars[i].body, x[i], v[i], unit * outer_dx[i], outer_dv[i]);
      place_pair(first.stars[i].body, second.stars[i].body, inner.position, inner.velocity,
                 unit * inner_dx[i], inner_dv[i]);
      for (const Members* members : {&first, &second, &third}) put(*members, i);
    }
  }

  table::Table as_table() {
    if (!scalars_.empty() && static_cast<double>(stars_.size()) < scalars_[star_count]) {
      step_.fail(
          fmt::format("it holds only {} of the run's {} stars; choose another step, as in --format "
                      "nbody6:1, or read conf.3",
                      stars_.size(), scalars_[star_count]));
    }
    std::vector<std::int64_t> names;
    std::array<Reals, 11> columns;
    for (const auto& [name, star] : stars_) {
      const auto& [m, x, v] = star.body;
      const auto [radius, type, luminosity, temperature] = star.stellar;
      const std::array row{m, x.x, x.y, x.z, v.x, v.y, v.z, radius, type, luminosity, temperature};
      names.push_back(static_cast<std::int64_t>(name));
      for (std::size_t k = 0; k < row.size(); ++k) columns[k].push_back(row[k]);
    }
    constexpr std::array headings{"m",
                                  "x",
                                  "y",
                                  "z",
                                  "vx",
                                  "vy",
                                  "vz",
                                  "radius [Rsun]",
                                  "type",
                                  "luminosity [Lsun]",
                                  "temperature [K]"};
    table::Table table{.units = is_physical_ ? "Msun,pc,km/s" : "nbody"};
    table.add({{"id", std::move(names)}});
    const bool with_stellar = has_stellar_ && is_physical_;
    for (std::size_t k = 0; k < (with_stellar ? headings.size() : table::needed_roles); ++k)
      table.add({{headings[k], std::move(columns[k])}});
    if (with_stellar && !scalars_.empty())
      table.add({{"metallicity", Reals(stars_.size(), scalars_[metals])}});
    take_time(table);
    if (!scalars_.empty() && scalars_[coriolis] != 0) input_.notes.emplace_back(nbody6_rotating_frame_note);
    return table;
  }

  /// The step's time is always in N-body units.
  void take_time(table::Table& table) {
    const auto time = step_.attribute<double>("Time");
    if (!is_physical_) {
      table.time = time;
    } else if (!scalars_.empty()) {
      table.time = time * scalars_[megayears];
      table.time_unit = "Myr";
    } else if (time != 0) {
      input_.notes.push_back(fmt::format(
          "its time is {} in N-body units whose size it does not give, so the clock starts at 0", time));
    }
  }

  Input& input_;
  const hdf5::Object& step_;
  Reals scalars_;  ///< empty in the older version
  bool is_physical_ = false, has_stellar_ = false;
  std::map<std::uint64_t, H5partStar> stars_;  ///< by name
};

/// The groups `Step#k`, in the order of k.
std::vector<std::string> steps_of(const hdf5::Object& root) {
  std::vector<std::string> steps = root.members();
  std::erase_if(steps, [](const std::string& name) { return !name.starts_with("Step#"); });
  std::ranges::stable_sort(steps, {}, [](const std::string& name) { return name.size(); });
  return steps;
}

/// With KZ(46) below 3, a step has only the stars that moved. The older version does not say how many there
/// are.
void refuse_partial_step(const hdf5::Object& step, const hdf5::Object& first_step) {
  constexpr const char* count = "N_SINGLE";
  constexpr double least_share = 0.8;
  if (!step.has_attribute(count) || !first_step.has_attribute(count)) return;
  if (step.attribute<double>(count) >= least_share * first_step.attribute<double>(count)) return;
  step.fail(
      "it holds far fewer stars than the first step, so probably only the active ones; choose another step, "
      "as in --format nbody6:1, or read conf.3");
}

}  // namespace

bool is_h5part(const hdf5::Object& root) { return !steps_of(root).empty(); }

void read_h5part(Input& input, const hdf5::Object& root, const Request& request) {
  input.format = "nbody6";
  refuse_column_list(input, request);
  const std::vector<std::string> steps = steps_of(root);
  const std::string& name = steps[chosen_frame(input, request.part, steps.size())];
  input.details.push_back("the group /" + text::excerpt(name));
  const hdf5::Object step = root.open(name);
  refuse_partial_step(step, root.open(steps.front()));
  table::Table table = StepReader(input, step).read();
  read_table(input, std::move(table), request);
}

}  // namespace tucana
