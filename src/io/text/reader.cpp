#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/column_units.hpp"
#include "io/text/load.hpp"
#include "io/text/nemo.hpp"
#include "io/text/preamble.hpp"
#include "io/text/table.hpp"

namespace tucana::text {
namespace {

constexpr std::string_view plain_columns = "m,x,y,z,vx,vy,vz";
constexpr std::string_view id_columns = "id,m,x,y,z,vx,vy,vz";
constexpr std::string_view mass_last_columns = "x,y,z,vx,vy,vz,m";

/// What the lines of numbers above a table say.
struct Counts {
  std::string format;  ///< empty if there are no such lines
  std::optional<double> stars;
  double time = 0;
  Vec3 centre, centre_velocity;  ///< PeTar's, to be added to every star
  bool has_centre = false;
};

class TextReader {
 public:
  TextReader(Input& input, const ReadOptions& options, const std::optional<Units>& requested)
      : input_(input),
        options_(options),
        requested_(requested),
        text_(load(input.file)),
        preamble_(read_preamble(text_)),
        table_{preamble_.table, preamble_.separator} {}

  void read() {
    refuse_nested_formats();
    const Counts counts = read_counts();
    input_.stars.time = counts.format.empty() ? preamble_.time.value_or(0) : counts.time;
    input_.format = options_.format.empty() ? format_by_content(counts) : options_.format;
    if (input_.format == "nemo") return read_nemo(counts);
    if (table_.start.at_end()) refuse_empty();

    choose_columns(counts);
    choose_units();
    describe_reading();
    read_table(input_, table_);
    check_count(counts);
    if (options_.format.empty() && options_.columns.empty() && preamble_.names.empty())
      check_guessed_columns();
    if (input_.format == "mcluster") check_mcluster_units();
    if (!counts.has_centre) return;
    for (Vec3& x : input_.stars.position) x += counts.centre;
    for (Vec3& v : input_.stars.velocity) v += counts.centre_velocity;
    input_.details.emplace_back(
        "the centre's position and velocity, from the header, are added to every star");
  }

 private:
  void refuse_nested_formats() const {
    const std::string_view start = std::string_view(text_).substr(0, 4096);
    if (start.starts_with("(Particle")) refuse_layout(input_.file, "it is Starlab text");
    for (Cursor cursor{start}; !cursor.at_end();) {
      if (trimmed(cursor.take_line()) == "set SnapShot") refuse_layout(input_.file, "it is NEMO's tsf text");
    }
  }

  [[noreturn]] void refuse_empty() const {
    if (preamble_.title_lines.empty() || !preamble_.names.empty()) input_.fail("there are no stars in it");
    refuse_layout(input_.file, "there is no row of seven numbers in it");
  }

  Counts read_counts() {
    const std::vector<NumberLine>& lines = preamble_.number_lines;
    const auto single = [&](std::size_t k) { return k < lines.size() && lines[k].values.size() == 1; };
    if (lines.empty()) return {};
    const std::vector<double>& first = lines[0].values;
    if (single(0) && single(1) && single(2)) {
      if (single(3) || options_.format == "nemo") return {"nemo", first[0], lines[2].values[0]};
      if (lines.size() == 3) return {"phigrape", lines[1].values[0], lines[2].values[0]};
    }
    if (lines.size() == 1 && first.size() <= 2 && first[0] == std::floor(first[0])) {
      return {"counted", first[0], first.size() == 2 ? first[1] : 0};
    }
    if (lines.size() == 1 && first.size() == 3 && (preamble_.width >= 20 || options_.format == "petar")) {
      return {"petar", first[1], first[2]};
    }
    if (lines.size() == 1 && first.size() == 9) {
      return {"petar", first[1], first[2], {first[3], first[4], first[5]}, {first[6], first[7], first[8]},
              true};
    }
    // No layout starts so: these are stars with too few numbers.
    table_.start = lines[0].start;
    preamble_.width = first.size();
    return {};
  }

  std::string format_by_content(const Counts& counts) const {
    if (!counts.format.empty()) return counts.format;
    const ColumnNames& names = preamble_.names;
    if (names.size() >= needed_roles && lower_case(names[0].text) == "mass_[msun]" &&
        lower_case(names[1].text) == "x_[pc]") {
      return "mcluster";
    }
    if (!names.empty() || !options_.columns.empty()) return "named";
    return preamble_.width == needed_roles + 1 ? "nbabel" : "plain";
  }

  void choose_columns(const Counts& counts) {
    const std::string& format = input_.format;
    if (preamble_.width > limits::columns) {
      input_.fail(fmt::format("more than the limit of {} columns", limits::columns), table_.start.line);
    }
    if ((format == "counted" || format == "phigrape" || format == "petar") && format != counts.format) {
      input_.fail(fmt::format("it does not start with the header numbers of the layout {}", format));
    }
    if (!options_.columns.empty()) {
      table_.names = parse_column_list(options_.columns);
      inherit_units();
    } else if (format == "named" || format == "mcluster" ||
               (options_.format.empty() && !preamble_.names.empty())) {
      table_.names = header_columns();
    } else if (format == "petar") {
      table_.names = petar_columns(preamble_.width - (counts.has_centre ? 1 : 0));
    } else {
      const bool with_id = format == "nbabel" || format == "phigrape" ||
                           (format == "counted" && preamble_.width == needed_roles + 1);
      table_.names = parse_column_list(with_id              ? id_columns
                                       : format == "higpus" ? mass_last_columns
                                                            : plain_columns);
      if (preamble_.width != table_.names.size()) refuse_width(describe(table_.names), table_.names.size());
    }
  }

  /// Renaming a column does not lose the unit that the file gives it.
  void inherit_units() {
    for (std::size_t k = 0; k < std::min(table_.names.size(), preamble_.names.size()); ++k) {
      ColumnName& name = table_.names[k];
      const std::string_view unit = preamble_.names[k].unit;
      if (name.unit.empty() && is_unit_for(name.role, unit)) name.unit = unit;
    }
  }

  [[noreturn]] void refuse_width(const std::string& expected, std::size_t count) const {
    input_.fail(
        fmt::format(
            "found {} columns, but expected {} ({}); if that is meant, name the columns with --columns",
            preamble_.width, count, expected),
        table_.start.line);
  }

  ColumnNames header_columns() const {
    ColumnNames names = preamble_.names;
    if (are_orbital_elements(names)) {
      input_.fail(
          "these are orbital elements, but tucana needs positions and velocities (m x y z vx vy vz); if "
          "the columns are those, name them with --columns",
          preamble_.names_line);
    }
    if (input_.format == "mcluster" && names.size() >= needed_roles) {
      if (names.size() != preamble_.width) names.resize(needed_roles);
      names.resize(std::max(names.size(), preamble_.width), {"-", Role::skip});
    }
    try {
      settle_roles(names);
    } catch (const InputError& error) {
      input_.fail(fmt::format("{}; name the columns with --columns, such as {}", error.what(), id_columns),
                  preamble_.names_line);
    }
    return names;
  }

  /// Builds with stellar radii or with BSE have more columns, before the ID.
  ColumnNames petar_columns(std::size_t width) const {
    if (width != 20 && width != 24 && width != 34) refuse_width("or 24 or 34, as PeTar writes them", 20);
    ColumnNames names = parse_column_list(plain_columns);
    names.resize(preamble_.width, {"-", Role::skip});
    names[width - 11] = parse_column_name("id");
    return names;
  }

  void choose_units() {
    std::optional<Units> stated;
    try {
      stated = settle_column_units(table_, preamble_.units ? preamble_.units : requested_);
    } catch (const InputError& error) {
      input_.fail(error.what(), preamble_.names_line);
    }
    // Names cannot state a G, so a comment may add one; it may not contradict them.
    if (stated && preamble_.units && !preamble_.units->name().starts_with(stated->name())) {
      input_.fail(fmt::format("a comment gives the units as {}, but the columns as {}; remove one of them",
                              preamble_.units->name(), stated->name()));
    }
    adopt_units(preamble_.units ? preamble_.units : stated);
  }

  void adopt_units(const std::optional<Units>& stated) {
    if (stated) {
      input_.state_units(*stated);
    } else if (!preamble_.unread_units.empty() && !requested_) {
      input_.fail(
          fmt::format("the units '{}' are not understood; write them like Msun,pc,km/s or nbody, here "
                      "or with --units",
                      excerpt(preamble_.unread_units)),
          preamble_.units_line);
    }
  }

  void describe_reading() {
    const char separator = table_.separator;
    input_.details.push_back(fmt::format("columns {}", describe(table_.names)));
    input_.details.push_back(fmt::format("separated by {}", separator == ','    ? "commas"
                                                            : separator == ';'  ? "semicolons"
                                                            : separator == '\t' ? "tabs"
                                                                                : "blanks"));
    if (const std::size_t count = preamble_.title_lines.size(); count > 0) {
      input_.details.push_back(
          fmt::format("skipped {} title line{} above the table", count, count > 1 ? "s" : ""));
    }
  }

  void check_count(const Counts& counts) const {
    if (!counts.stars || *counts.stars == static_cast<double>(input_.stars.size())) return;
    input_.fail(
        fmt::format("the header says {} stars, but {} rows follow", *counts.stars, input_.stars.size()),
        preamble_.number_lines[counts.format == "phigrape" ? 1 : 0].start.line);
  }

  /// Columns without names are taken in the usual order, unless their values speak against it.
  void check_guessed_columns() const {
    const StarTable& stars = input_.stars;
    if (table_.names.front().role == Role::id) {
      if (stars.extra.empty() && are_distinct(stars.id)) return;
      input_.fail(
          fmt::format("found 8 columns, but expected 7 ({}), or 8 with distinct whole IDs in the first; "
                      "name the columns with --columns",
                      describe(parse_column_list(plain_columns))),
          table_.start.line);
    }
    if (table_.names.size() != needed_roles) return;
    const std::string advice = fmt::format("if the columns are not {}, name them, as in --columns {}",
                                           describe(table_.names), mass_last_columns);
    if (const auto negative = std::ranges::find_if(stars.mass, [](double m) { return m < 0; });
        negative != stars.mass.end()) {
      input_.fail(fmt::format("the mass is negative ({}); {}", *negative, advice),
                  input_.line[negative - stars.mass.begin()]);
    }
    const double last = stars.velocity.front().z;
    if (last > 0 && std::ranges::all_of(stars.velocity, [&](Vec3 v) { return v.z == last; }) &&
        std::ranges::any_of(stars.mass, [&](double m) { return m != stars.mass.front(); })) {
      input_.fail(
          fmt::format("the last column is {} all the way down, like a mass; {}, and if they are, give "
                      "--format plain",
                      last, advice));
    }
  }

  /// McLuster prints the same header over N-body units, and masses with six decimals.
  void check_mcluster_units() {
    const std::vector<double>& mass = input_.stars.mass;
    const double total = std::accumulate(mass.begin(), mass.end(), 0.0);
    if (std::abs(total - 1) > 5e-7 * static_cast<double>(mass.size())) return;
    if (!requested_) {
      input_.fail(
          "the header says Msun, pc and km/s, but the masses sum to 1, as when McLuster writes N-body "
          "units; give --units nbody or --units Msun,pc,km/s");
    }
    if (requested_->is_nbody()) input_.units_from = Input::UnitsFrom::assumption;
  }

  void read_nemo(const Counts& counts) {
    if (counts.format != "nemo") input_.fail("it does not start with the header numbers of the layout nemo");
    if (!options_.columns.empty())
      input_.fail("it holds NEMO's blocks and no table, so --columns cannot apply");
    read_nemo_blocks(input_, preamble_.number_lines);
    adopt_units(preamble_.units);
  }

  Input& input_;
  const ReadOptions& options_;
  const std::optional<Units>& requested_;
  const std::string text_;
  Preamble preamble_;
  Table table_;
};

}  // namespace
}  // namespace tucana::text

void tucana::read_text(Input& input, const ReadOptions& options, const std::optional<Units>& requested) {
  text::TextReader(input, options, requested).read();
}
