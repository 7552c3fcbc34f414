#include "io/text/writer.hpp"

#include <algorithm>
#include <charconv>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/properties.hpp"
#include "io/text/cells.hpp"
#include "io/text/column_names.hpp"

namespace tucana::text {
namespace {

class TableWriter {
 public:
  TableWriter(const std::filesystem::path& file, char separator) : file_(file), separator_(separator) {}

  void verbatim(std::string_view text) { pending_ += text; }

  /// With the fewest digits that read back as the same value.
  template <class Number>
  void cell(Number value) {
    char digits[32];
    pending_.append(digits, std::to_chars(digits, std::end(digits), value).ptr);
    pending_ += separator_;
  }

  void cell(const std::string& text) {
    const std::string safe = guarded(text);
    const bool needs_quotes = safe.empty() || trimmed(safe) != safe ||
                              safe.find(separator_) != std::string::npos ||
                              safe.find_first_of(",;\"#\t\r\n") != std::string::npos;
    if (needs_quotes) pending_ += '"';
    for (const char c : safe) pending_.append(c == '"' ? 2 : 1, c);
    if (needs_quotes) pending_ += '"';
    pending_ += separator_;
  }

  /// A whole number ends in `.0`, so that its column is not read back as integers.
  void real_cell(double value) {
    const std::size_t start = pending_.size();
    cell(value);
    if (pending_.find_first_of(".en", start) == std::string::npos) pending_.insert(pending_.size() - 1, ".0");
  }

  void end_row() {
    constexpr std::size_t piece = 1 << 20;
    pending_.back() = '\n';
    if (pending_.size() < piece) return;
    file_.write(pending_);
    pending_.clear();
  }

  void finish() {
    file_.write(pending_);
    file_.commit();
  }

 private:
  AtomicFile file_;
  char separator_;
  std::string pending_;
};

/// A name that fits on the header's line, and that the reader will not take for one of tucana's own.
std::string extra_name(std::string name) {
  std::ranges::replace_if(
      name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const ColumnName parsed = parse_column_name(name);
  const bool outranked = parsed.role != Role::radius && parsed.role != Role::t &&
                         parsed.fit < parse_column_name(role_names.front()).fit;
  return !parsed.is_known() || outranked ? name : "input_" + name;
}

void write_table(TableWriter& table, const StarTable& stars, bool units_in_names, bool time_column) {
  table.cell(std::string(role_names[index(Role::id)]));
  const auto heading = [&](std::string_view name, const std::string& unit) {
    table.cell(units_in_names && !unit.empty() ? fmt::format("{} [{}]", name, unit) : std::string(name));
  };
  for (std::size_t r = 0; r < needed_roles; ++r) {
    heading(role_names[r],
            stars.units.is_nbody() ? stars.units.name() : stars.units.name(dimension(static_cast<Role>(r))));
  }
  for (const StarProperty& property : star_properties) {
    if (!(stars.*property.values).empty()) heading(property.name, unit_name(property, stars.units));
  }
  if (time_column) heading(role_names[index(Role::t)], "");
  for (const Column& column : stars.extra) table.cell(extra_name(column.name));
  table.end_row();

  for (std::size_t i = 0; i < stars.size(); ++i) {
    const Vec3 x = stars.position[i];
    const Vec3 v = stars.velocity[i];
    table.cell(stars.id[i]);
    for (const double value : {stars.mass[i], x.x, x.y, x.z, v.x, v.y, v.z}) table.cell(value);
    for (const StarProperty& property : star_properties) {
      if (const std::vector<double>& values = stars.*property.values; !values.empty()) table.cell(values[i]);
    }
    if (time_column) table.cell(stars.time);
    for (const Column& column : stars.extra) {
      if (const auto* reals = std::get_if<std::vector<double>>(&column.values)) {
        table.real_cell((*reals)[i]);
      } else {
        std::visit([&](const auto& values) { table.cell(values[i]); }, column.values);
      }
    }
    table.end_row();
  }
  table.finish();
}

std::string units_comment(const Units& units) { return fmt::format("# units: {}\n", units.name()); }

}  // namespace

void write_txt(const std::filesystem::path& file, const StarTable& stars, bool units_assumed) {
  TableWriter table(file, ' ');
  table.verbatim(units_assumed ? "# The input stated no units, so nbody (G = 1) is assumed.\n"
                               : units_comment(stars.units));
  table.verbatim(fmt::format("# time: {}\n# ", stars.time));
  write_table(table, stars, false, false);
}

void write_csv(const std::filesystem::path& file, const StarTable& stars, bool units_assumed) {
  TableWriter table(file, ',');
  if (stars.units.states_g()) table.verbatim(units_comment(stars.units));  // the names cannot carry a G
  write_table(table, stars, !units_assumed, stars.time != 0);
}

}  // namespace tucana::text
