#include "io/text/table.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

/// A comment may follow the last cell, unless that may be text with a `#` in it.
std::size_t first_comment_column(const ColumnNames& names) {
  return names.size() - (is_quantity(names.back().role) ? 1 : 0);
}

bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  if (number.size() < 5 || number.size() > 7 || number.starts_with('0')) return false;
  return number.find_last_not_of("0123456789") == number.size() - 4 &&
         number.find_first_of(".,") == number.size() - 4;
}

bool has_role(const ColumnNames& names, Role role) {
  return std::ranges::count(names, role, &ColumnName::role) > 0;
}

class TableReader {
 public:
  TableReader(Input& input, const Table& table)
      : input_(input),
        table_(table),
        names_(table.names),
        splitter_(table.separator, first_comment_column(names_)),
        kept_(names_.size()),
        has_radius_(has_role(names_, Role::radius)),
        has_time_(has_role(names_, Role::t)) {}

  void read() {
    for (Cursor cursor = table_.start; !cursor.at_end();) {
      line_ = cursor.line;
      const std::size_t bytes_left = cursor.rest.size();
      if (is_comment(cursor.rest)) {
        note_if_star(cursor.take_line());
        continue;
      }
      const Cells& cells = splitter_.take_row(cursor);
      if (bytes_left - cursor.rest.size() > limits::line_bytes) {
        fail(fmt::format("longer than the limit of {} bytes", limits::line_bytes));
      }
      if (filled_width(cells) > 0) read_row(cells);
    }
    for (std::size_t k = 0; k < names_.size(); ++k) {
      if (names_[k].role == Role::id) keep_ids(k);
      if (names_[k].role == Role::extra) keep_column(k, names_[k].text);
    }
    if (seen_comma_) input_.details.emplace_back("commas are decimal marks");
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const { input_.fail(cause, line_); }

  void read_row(const Cells& cells) {
    if (cells.size() < names_.size() || filled_width(cells) > names_.size()) {
      fail(fmt::format("found {} columns, but expected {} ({})", filled_width(cells), names_.size(),
                       describe(names_)));
    }
    StarTable& stars = input_.stars;
    if (stars.size() == limits::stars) fail(fmt::format("more than the limit of {} stars", limits::stars));
    if (!is_quantity(names_.front().role) && lower_case(cells.front()) == "total") {
      fail("this row is a total, not a star; remove it, or put # before it");
    }

    std::array<double, index(Role::id)> value{};
    for (std::size_t k = 0; k < names_.size(); ++k) {
      const Role role = names_[k].role;
      if (is_quantity(role)) {
        value[index(role)] = number(cells[k], k) * table_.scale[index(role)];
      } else if (role != Role::skip) {
        kept_[k].push_back(cells[k]);
      }
    }
    const auto [m, x, y, z, vx, vy, vz, radius, time] = value;
    if (has_time_) take_time(time);
    if (has_radius_) stars.radius.push_back(radius);
    stars.mass.push_back(m);
    stars.position.push_back({x, y, z});
    stars.velocity.push_back({vx, vy, vz});
    input_.line.push_back(static_cast<std::uint32_t>(line_));
  }

  double number(std::string_view cell, std::size_t column) {
    const std::optional<double> value = to_number(cell);
    if (!value || !std::isfinite(*value)) {
      fail(fmt::format(
          "column {} ({}) {}", column + 1, excerpt(names_[column].text),
          cell.empty() ? "is empty" : fmt::format("holds '{}', not a finite number", excerpt(cell))));
    }
    check_marks(cell);
    return *value;
  }

  /// In a file with both marks, 1,234 or 1.234 may as well be a thousand and more.
  void check_marks(std::string_view cell) {
    seen_point_ = seen_point_ || cell.find('.') != std::string_view::npos;
    seen_comma_ = seen_comma_ || cell.find(',') != std::string_view::npos;
    if (doubtful_line_ == 0 && may_group_thousands(cell)) {
      doubtful_ = cell;
      doubtful_line_ = line_;
    }
    if (!seen_point_ || !seen_comma_ || doubtful_line_ == 0) return;
    input_.fail(
        fmt::format("'{}' is ambiguous, since the file's numbers have both points and commas; use one "
                    "decimal mark, and none between thousands",
                    doubtful_),
        doubtful_line_);
  }

  void take_time(double time) {
    if (input_.stars.size() > 0 && time != input_.stars.time) {
      fail(fmt::format(
          "the time is {} here, but {} above; keep the rows of one time only or, if that column is "
          "not the time, give it another name with --columns",
          time, input_.stars.time));
    }
    input_.stars.time = time;
  }

  /// A name such as "#12" in the first column would otherwise lose its star without a word.
  void note_if_star(std::string_view comment) {
    if (noted_comment_ || names_.front().role != Role::extra) return;
    Cursor cursor{trimmed(comment).substr(1)};
    const Cells& cells = splitter_.take_row(cursor);
    if (cells.size() != names_.size() ||
        !std::ranges::any_of(cells, [](auto cell) { return to_number(cell).has_value(); }))
      return;
    input_.notes.push_back(
        fmt::format("lines that start with #, such as line {}, are comments and not stars", line_));
    noted_comment_ = true;
  }

  void keep_ids(std::size_t column) {
    const Cells& cells = kept_[column];
    if (std::ranges::all_of(cells, [](std::string_view cell) { return to_number(cell) == -1; })) return;
    std::vector<std::uint64_t>& ids = input_.stars.id;
    for (const std::string_view cell : cells) {
      const auto id = to_whole_number(cell);
      if (!id) {
        input_.notes.push_back(
            fmt::format("the ID '{}' on {} is no whole number from 0 up, so the stars are numbered by row, "
                        "and the file's IDs kept as the column {}",
                        excerpt(cell), input_.place(ids.size()), replaced_id_column));
        ids.clear();
        return keep_column(column, replaced_id_column);
      }
      ids.push_back(*id);
    }
  }

  void keep_column(std::size_t column, const std::string& name) {
    if (name.empty() && filled_width(kept_[column]) == 0) return;
    input_.stars.extra.push_back(
        {name.empty() ? fmt::format("column_{}", column + 1) : name, to_values(kept_[column])});
  }

  Input& input_;
  const Table& table_;
  const ColumnNames& names_;
  Splitter splitter_;
  std::vector<Cells> kept_;  ///< the cells of the ID and the extra columns
  bool has_radius_, has_time_;
  bool noted_comment_ = false;
  std::size_t line_ = 0;
  bool seen_point_ = false, seen_comma_ = false;
  std::string_view doubtful_;  ///< the first number that may have a mark between thousands
  std::size_t doubtful_line_ = 0;
};

}  // namespace

void read_table(Input& input, const Table& table) { TableReader(input, table).read(); }

std::string describe(const ColumnNames& names) {
  std::string list;
  for (const ColumnName& name : names) {
    if (!list.empty()) list += ' ';
    list += name.is_known() ? std::string(role_names[index(name.role)]) : excerpt(name.text);
  }
  return list;
}

}  // namespace tucana::text
