#include "io/text/described.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/table/astropy_header.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

using table::parse_heading;
constexpr std::size_t npos = std::string_view::npos;

void skip_empty_lines(Cursor& cursor) {
  for (Cursor next = cursor; !next.at_end() && trimmed(next.take_line()).empty();) cursor = next;
}

/// The first line from the start of `text` on that begins with `mark`, as long as only comments come before
/// it.
std::optional<Cursor> find_opening_comment(std::string_view text, std::string_view mark) {
  for (Cursor cursor{text}; !cursor.at_end();) {
    const Cursor start = cursor;
    const std::string_view line = trimmed(cursor.take_line());
    if (line.starts_with('#') && trimmed(line.substr(1)).starts_with(mark)) return start;
    if (!line.empty() && !is_comment(line)) break;
  }
  return {};
}

void check_column_count(const Input& input, const Description& description, std::size_t line) {
  if (description.table.headings.size() > limits::columns)
    input.fail(fmt::format("more than the limit of {} columns", limits::columns), line);
}

/// The length of the arrays in the cells of an ECSV column, such as 3 for `float64[3]`; 1 if there are none.
std::size_t array_length(const table::AstropyColumn& column) {
  const auto [type, shape] = split_unit(column.subtype);
  const std::size_t length = to_whole_number(shape).value_or(1);
  const bool is_numeric = type.starts_with("float") || type.starts_with("int");
  return is_numeric && length > 1 && length <= limits::columns ? length : 1;
}

/// The cells between the bars of a line of an IPAC header.
Cells between_bars(std::string_view line) {
  Cells cells = split(line.substr(1, line.rfind('|') - 1), '|');
  // Dashes may fill a cell out.
  for (std::string_view& cell : cells) {
    if (to_number(cell)) continue;
    cell.remove_prefix(std::min(cell.find_first_not_of('-'), cell.size()));
    cell = cell.substr(0, cell.find_last_not_of('-') + 1);
  }
  return cells;
}

/// IPAC allows a type to be cut short, down to its first letter.
bool is_ipac_type(std::string_view cell) {
  const auto starts_so = [&](std::string_view type) { return type.starts_with(lower_case(cell)); };
  return !cell.empty() &&
         std::ranges::any_of(std::array{"integer", "long", "double", "float", "real", "char", "date"},
                             starts_so);
}

/// `\time = 2.5` or `\units = 'Msun,pc,km/s'`.
void take_ipac_keyword(std::string_view line, table::Table& table) {
  const Cells parts = split(line.substr(1), '=');
  if (parts.size() != 2) return;
  std::string_view value = parts[1];
  if (value.size() >= 2 && value.find_first_of("'\"") == 0) value = value.substr(1, value.size() - 2);
  if (lower_case(parts[0]) == "units") table.units = value;
  if (lower_case(parts[0]) == "time") table.time = to_number(value).value_or(0);
}

bool is_rule(std::string_view line) {
  return line.size() >= 6 && trimmed(line).find_first_not_of("-=") == npos && !trimmed(line).empty();
}

/// Adds the column of a line such as ` 5- 8  F4.1  pc  x  ?=-99 Position`. Other lines continue an
/// explanation.
void take_mrt_column(const Input& input, std::string_view line, std::size_t line_number, Description& found) {
  const std::size_t end_of_range = line.find_first_not_of(" -0123456789");
  if (end_of_range == npos || std::string_view("AIFE").find(line[end_of_range]) == npos) return;
  const Cells range = split(line.substr(0, end_of_range), '-');
  const std::size_t first = to_whole_number(range.front()).value_or(0);
  const std::size_t last = to_whole_number(range.back()).value_or(0);
  Cells words = split(line.substr(end_of_range), ' ');
  std::erase(words, "");
  if (first == 0 || words.size() < 3 || !to_number(words[0].substr(1))) return;
  if (last < first || (!found.body.rules.empty() && first <= found.body.rules.back().last))
    input.fail("the bytes of this column overlap those of another", line_number);

  // The CDS writes a logarithm's unit in square brackets.
  const bool is_logarithm = words[1].starts_with('[') && words[1] != "[-]";
  const std::string unit =
      fmt::format("{}{}{}", is_logarithm ? "log(" : "", unbracketed(words[1]), is_logarithm ? ")" : "");
  found.table.headings.push_back(parse_heading(words[2], unit));
  const std::size_t mark = words.size() > 3 ? words[3].find("?=") : npos;
  found.body.rules.push_back({.is_text = words[0].starts_with('A'),
                              .null_mark = std::string(mark == npos ? "" : words[3].substr(mark + 2)),
                              .first = first,
                              .last = last});
}

/// The unit in a line such as `COL:1:vx:on:1000:1:1:0:-1:0:0:0:0:(factor, S.I., m, -, s, -, -, -, -)`: a
/// factor, a system, seven powers, and the names of their bases.
std::string amuse_column_unit(const Cells& fields) {
  const Cells bases = split(unbracketed(fields[13]), ',');
  std::string unit;
  for (std::size_t k = 2; k < std::min<std::size_t>(bases.size(), 9); ++k) {
    if (bases[k] != "-") unit += fmt::format(" {}^{}", bases[k], fields[4 + k]);
  }
  return unit.empty() ? unit : std::string(fields[4]) + unit;
}

}  // namespace

std::optional<Description> describe_ecsv(const Input& input, std::string_view text) {
  auto start = find_opening_comment(text, "%ECSV");
  if (!start) return {};
  Cursor cursor = *start;
  cursor.take_line();
  std::string yaml;
  for (skip_empty_lines(cursor); trimmed(cursor.rest).starts_with('#'); skip_empty_lines(cursor)) {
    const std::string_view line = trimmed(cursor.take_line());
    if (!line.starts_with("##")) yaml.append(line.substr(line.starts_with("# ") ? 2 : 1)).push_back('\n');
  }
  const table::AstropyHeader header = table::parse_astropy_header(input, yaml);

  Description found{header.meta};
  found.table.headings_line = cursor.line;
  Splitter splitter(header.delimiter, limits::columns);
  const Cells& names = splitter.take_row(cursor);
  if (!std::ranges::equal(names, header.columns, {}, {}, &table::AstropyColumn::name))
    input.fail("these names are not those that its YAML header lists", found.table.headings_line);
  found.body = {cursor, header.delimiter};
  for (const table::AstropyColumn& column : header.columns) {
    const std::size_t length = array_length(column);
    found.body.rules.push_back({.is_text = column.datatype == "string" && length == 1, .components = length});
    for (std::size_t k = 1; k <= length; ++k) {
      found.table.headings.push_back(
          parse_heading(length == 1 ? column.name : fmt::format("{}_{}", column.name, k), column.unit));
    }
    check_column_count(input, found, found.table.headings_line);
  }
  return found;
}

std::optional<Description> describe_ipac(const Input& input, std::string_view text) {
  Description found;
  Cursor cursor{text};
  for (skip_empty_lines(cursor); cursor.rest.starts_with('\\') || is_comment(cursor.rest);
       skip_empty_lines(cursor))
    take_ipac_keyword(cursor.take_line(), found.table);
  found.table.headings_line = cursor.line;

  // The lines give names, types, units and the marks of missing values. All but the first may be left out.
  constexpr std::size_t most_lines = 4;
  const std::string_view first_line = Cursor(cursor).take_line();
  std::vector<Cells> lines;
  for (; cursor.rest.starts_with('|') && lines.size() <= most_lines; skip_empty_lines(cursor))
    lines.push_back(between_bars(cursor.take_line()));
  if (lines.empty() || lines.size() > most_lines || first_line.rfind('|') == 0) return {};
  if (lines.size() > 1 && !std::ranges::all_of(lines[1], is_ipac_type)) return {};
  const std::size_t width = lines[0].size();
  if (std::ranges::any_of(lines, [&](const Cells& cells) { return cells.size() != width; }))
    input.fail("the lines of its IPAC header have different numbers of columns", found.table.headings_line);
  lines.resize(most_lines, Cells(width));

  found.body = {.start = cursor, .has_fixed_widths = true};
  for (std::size_t k = 0, bar = 0; k < width; ++k) {
    const std::size_t next_bar = first_line.find('|', bar + 1);
    const std::string type = lower_case(lines[1][k]);
    found.table.headings.push_back(parse_heading(lines[0][k], lines[2][k]));
    found.body.rules.push_back({.is_text = type.starts_with('c') || type.starts_with("da"),
                                .null_mark = std::string(lines[3][k]),
                                .first = bar + 2,
                                .last = next_bar});
    check_column_count(input, found, found.table.headings_line);
    bar = next_bar;
  }
  return found;
}

std::optional<Description> describe_mrt(const Input& input, std::string_view text) {
  Cursor cursor{text};
  while (!lower_case(trimmed(cursor.take_line())).starts_with("byte-by-byte description")) {
    if (cursor.at_end() || cursor.line > limits::lines_above_table) return {};
  }
  Description found;
  found.table.headings_line = cursor.line - 1;
  while (!cursor.at_end()) {
    const std::size_t number = cursor.line;
    const std::string_view line = cursor.take_line();
    if (is_rule(line) && !found.body.rules.empty()) break;
    take_mrt_column(input, line, number, found);
    check_column_count(input, found, number);
  }
  if (found.body.rules.empty())
    input.fail("no column is described below this line", found.table.headings_line);

  // Notes may follow. The rows start below the last rule.
  found.body.start = cursor;
  found.body.has_fixed_widths = true;
  for (std::size_t plain_lines = 0; !cursor.at_end() && plain_lines < limits::lines_above_table;
       ++plain_lines) {
    if (!is_rule(cursor.take_line())) continue;
    found.body.start = cursor;
    plain_lines = 0;
  }
  return found;
}

std::optional<Description> describe_amuse_text(const Input& input, std::string_view text) {
  auto start = find_opening_comment(text, "AMUSE CSV:");
  if (!start) return {};
  Cursor cursor = *start;
  Description found;
  found.table.headings_line = cursor.line;
  table::Headings& headings = found.table.headings;
  std::optional<std::uint64_t> key_column;
  for (skip_empty_lines(cursor); trimmed(cursor.rest).starts_with('#'); skip_empty_lines(cursor)) {
    const std::size_t number = cursor.line;
    const Cells fields = split(trimmed(cursor.take_line()).substr(1), ':');
    if (fields[0] == "KEY IN COLUMN") key_column = to_whole_number(fields.back());
    if (fields[0] != "COL") continue;
    if (key_column == headings.size()) headings.push_back(parse_heading("id"));
    if (fields.size() != 14 || to_whole_number(fields[1]) != headings.size())
      input.fail(fmt::format("this is not AMUSE's description of column {}", headings.size()), number);
    headings.push_back(parse_heading(fields[2], amuse_column_unit(fields)));
    check_column_count(input, found, number);
  }
  if (key_column == headings.size()) headings.push_back(parse_heading("id"));
  found.body = {cursor, Cursor(cursor).take_line().find(',') == npos ? blanks : ','};
  return found;
}

}  // namespace tucana::text
