#include "io/text/preamble.hpp"

#include <algorithm>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

/// A line above the table, or the table's first.
struct Line {
  Cursor start;
  std::string_view text;  ///< without the `#` of a comment
  bool comment = false;
};

/// A line as cut by one separator.
struct Reading {
  char separator = blanks;
  std::vector<double> numbers;
  std::size_t words = 0;
  std::size_t near_numbers = 0;  ///< cells that at least start like a number

  bool is_row() const {
    return numbers.size() >= needed_roles || (near_numbers >= needed_roles && near_numbers >= words);
  }
};

Reading read_with(std::string_view line, char separator) {
  Reading reading{separator};
  Cursor cursor{line};
  Splitter splitter(separator, limits::columns);
  for (const std::string_view cell : splitter.take_row(cursor)) {
    const auto number = to_number(cell);
    if (number) reading.numbers.push_back(*number);
    reading.words += !number && !cell.empty();
    reading.near_numbers += number || to_number(cell.substr(0, 1)) || to_number(cell.substr(0, 2));
  }
  return reading;
}

/// By the separator that yields the most numbers.
Reading best_reading(std::string_view line) {
  const Reading readings[] = {read_with(line, ';'), read_with(line, ','), read_with(line, blanks)};
  return *std::ranges::max_element(readings, {}, [](const Reading& reading) {
    return std::pair(reading.numbers.size(), reading.near_numbers);
  });
}

/// The words of a header between blanks, each with any `[unit]` that follows it.
std::vector<std::string> join_units(const Cells& words) {
  std::vector<std::string> names;
  std::ptrdiff_t open_brackets = 0;
  for (const std::string_view word : words) {
    if (!names.empty() && (open_brackets > 0 || word.starts_with('[') || word.starts_with('('))) {
      names.back().append(" ").append(word);
    } else {
      names.emplace_back(word);
    }
    for (const char c : word) open_brackets += (c == '[' || c == '(') - (c == ']' || c == ')');
  }
  return names;
}

ColumnNames names_with(std::string_view line, char separator) {
  Cursor cursor{line};
  Splitter splitter(separator, limits::columns);
  const Cells& cells = splitter.take_row(cursor);
  std::vector<std::string> words =
      separator == blanks ? join_units(cells) : std::vector<std::string>(cells.begin(), cells.end());
  words.resize(std::min(words.size(), filled_width(cells)));
  ColumnNames names;
  for (const std::string& word : words) names.push_back(parse_column_name(unguarded(word)));
  return names;
}

std::size_t count_known(const ColumnNames& names) {
  return std::ranges::count_if(names, &ColumnName::is_known);
}

std::size_t width_at(Cursor cursor, char separator) {
  return filled_width(Splitter(separator).take_row(cursor));
}

/// PeTar's longer header, which has enough numbers to pass for a star.
bool is_petar_header(const Reading& reading, Cursor next) {
  return reading.numbers.size() == 9 && reading.words == 0 &&
         best_reading(next.take_line()).numbers.size() > 20;
}

/// Finds the first line that looks like a star, and returns those above it that are not empty.
std::vector<Line> find_table(std::string_view text, Preamble& preamble) {
  std::vector<Line> above;
  Cursor cursor{text};
  for (std::size_t uncommented = 0; !cursor.at_end() && uncommented < limits::lines_above_table;) {
    const Cursor start = cursor;
    const std::string_view line = cursor.take_line();
    if (line.find_first_not_of(" \t,;\"#-=") == std::string_view::npos) continue;
    if (is_comment(line)) {
      above.push_back({start, trimmed(line.substr(line.find_first_not_of("# \t"))), true});
      continue;
    }
    const Reading reading = best_reading(line);
    if (reading.is_row() && !is_petar_header(reading, cursor)) {
      preamble.table = start;
      preamble.separator = reading.separator;
      return above;
    }
    above.push_back({start, line});
    ++uncommented;
  }
  preamble.table = {"", cursor.line};
  return above;
}

struct Header {
  ColumnNames names;
  char separator = blanks;
};

/// By the separator that yields the most known names.
Header best_header(std::string_view line, char table_separator) {
  Header best{names_with(line, table_separator == blanks ? '\t' : table_separator),
              table_separator == blanks ? '\t' : table_separator};
  for (const char separator : {',', ';', blanks}) {
    ColumnNames names = names_with(line, separator);
    if (count_known(names) > count_known(best.names) || best.names.size() == 1)
      best = {std::move(names), separator};
  }
  return best;
}

/// Tabs alone separate the cells if they do so in the header and in the first row: then a cell may be
/// empty, or have blanks in it. Otherwise they only align.
void settle_tabs(Header& header, Preamble& preamble) {
  if (header.separator != '\t' || preamble.separator != blanks) return;
  Cursor first_row = preamble.table;
  const bool gaps = std::any_of(header.names.begin() + 1, header.names.end(),
                                [](const ColumnName& name) { return name.text.empty(); });
  if (!gaps && read_with(first_row.take_line(), '\t').is_row()) {
    preamble.separator = '\t';
  } else {
    std::erase_if(header.names, [](const ColumnName& name) { return name.text.empty(); });
  }
}

/// The names within a sentence such as "Columns: m x y z vx vy vz in solar units".
ColumnNames between_known_names(ColumnNames names) {
  while (!names.empty() && !names.back().is_known()) names.pop_back();
  names.erase(names.begin(), std::ranges::find_if(names, &ColumnName::is_known));
  return names;
}

/// The names on this line, or none if it is only a title or a remark.
ColumnNames names_on(const Line& line, bool just_above_table, Preamble& preamble) {
  const std::size_t label = line.text.find(':');
  const bool labelled =
      label != std::string_view::npos && lower_case(line.text.substr(0, label)).ends_with("columns");
  Header header = best_header(line.text.substr(labelled ? label + 1 : 0), preamble.separator);
  const std::size_t known = count_known(header.names);
  if (are_orbital_elements(header.names) && (!line.comment || known > 0)) return header.names;
  if (known < 4) {
    // Names that are not understood must not pass for a title: the columns could be in any order.
    const bool fits = just_above_table && read_with(line.text, header.separator).numbers.size() < 2 &&
                      !line.comment && (known > 0 || header.separator != blanks) &&
                      header.names.size() == width_at(preamble.table, preamble.separator);
    return fits ? header.names : ColumnNames{};
  }
  settle_tabs(header, preamble);
  const std::size_t width = width_at(preamble.table, preamble.separator);
  if (header.names.size() == width || known == header.names.size() || header.separator != blanks) {
    return line.comment && known < needed_roles && header.names.size() != width ? ColumnNames{}
                                                                                : header.names;
  }
  if (ColumnNames inner = between_known_names(header.names); inner.size() == width) return inner;
  return known >= needed_roles && (!line.comment || header.names.front().is_known()) ? header.names
                                                                                     : ColumnNames{};
}

void find_names(const std::vector<Line>& above, Preamble& preamble) {
  bool just_above_table = true;
  for (auto line = above.rbegin(); line != above.rend() && preamble.names.empty(); ++line) {
    const bool may_be_units = line == above.rbegin() && above.size() > 1 &&
                              count_known(best_header(line[1].text, preamble.separator).names) >= 4;
    preamble.names = names_on(*line, just_above_table && !may_be_units, preamble);
    if (!preamble.names.empty()) preamble.names_line = line->start.line;
    just_above_table = just_above_table && line->comment;
  }
}

/// Gives the columns the units on this line, if it is a row of units.
bool take_units_row(const Line& line, Preamble& preamble) {
  Cursor cursor{line.text};
  Splitter splitter(preamble.separator);
  const Cells& cells = splitter.take_row(cursor);
  // Between blanks there can be no empty cell for a column without a unit.
  std::vector<ColumnName*> columns;
  const bool one_each = preamble.separator != blanks || cells.size() == preamble.names.size();
  for (ColumnName& name : preamble.names) {
    if (one_each || is_quantity(name.role)) columns.push_back(&name);
  }
  columns.resize(std::min(columns.size(), cells.size()));

  std::size_t units = 0;
  for (std::size_t k = 0; k < columns.size(); ++k)
    units += is_unit_for(columns[k]->role, unbracketed(cells[k]));
  if (units < 3) return false;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const std::string_view unit = unbracketed(cells[k]);
    if (unit.empty() || unit == "-") continue;
    if (is_quantity(columns[k]->role)) columns[k]->unit = unit;
    columns[k]->text += fmt::format(" [{}]", unit);
  }
  return true;
}

/// `units: Msun,pc,km/s` or `time: 1.5`. Any other comment is free text.
void take_setting(const Line& line, Preamble& preamble) {
  const std::string_view comment = line.text;
  const std::size_t mark = comment.find_first_of(":=");
  if (mark == std::string_view::npos) return;
  const std::string key = lower_case(trimmed(comment.substr(0, mark)));
  const std::string_view value = trimmed(comment.substr(mark + 1, comment.find_last_not_of(",;") - mark));
  if (const auto time = to_number(value); key == "time" && time && std::isfinite(*time)) preamble.time = time;
  if (key != "units") return;
  preamble.units_line = line.start.line;
  try {
    preamble.units = means_nbody(value) ? Units() : Units::parse(value);
  } catch (const InputError&) {
    preamble.unread_units = value;
  }
}

/// Files a line as numbers such as `N t`, or as a title. False if it can only be a broken row of stars.
bool take_numbers_or_title(const Line& line, Preamble& preamble) {
  Reading reading = read_with(line.text, preamble.separator);
  if (reading.words > 0) reading = best_reading(line.text);
  if (reading.words == 0) {
    const std::size_t count = reading.numbers.size();
    if (count == 0 || (count > 3 && count != 9)) return false;
    preamble.number_lines.push_back({line.start, reading.numbers});
    return true;
  }
  const bool like_a_row = reading.near_numbers > 2 && width_at(line.start, preamble.separator) ==
                                                          width_at(preamble.table, preamble.separator);
  if (preamble.names.empty() && (like_a_row || reading.numbers.size() > reading.words)) return false;
  preamble.title_lines.push_back(line.start.line);
  return true;
}

}  // namespace

Preamble read_preamble(std::string_view text) {
  Preamble preamble;
  const std::vector<Line> above = find_table(text, preamble);
  find_names(above, preamble);
  bool units_may_follow = false;
  for (const Line& line : above) {
    if (line.comment) take_setting(line, preamble);
    const bool is_names = line.start.line == preamble.names_line;
    const bool is_units = std::exchange(units_may_follow, is_names) && take_units_row(line, preamble);
    if (line.comment || is_names || is_units) continue;

    const bool below_names = !preamble.names.empty() && line.start.line > preamble.names_line;
    const Reading reading = best_reading(line.text);
    if ((below_names && reading.words > 0) || !take_numbers_or_title(line, preamble)) {
      if (preamble.table.at_end()) preamble.separator = reading.separator;
      preamble.table = line.start;
      break;
    }
  }
  preamble.width = width_at(preamble.table, preamble.separator);
  return preamble;
}

}  // namespace tucana::text
