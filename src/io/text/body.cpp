#include "io/text/body.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/limits.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

using table::Headings, table::Role;

constexpr std::size_t rows_of_estimate = 1000;

/// A comment may follow the last cell, unless that may be text with a `#` in it.
std::size_t first_comment_column(const Headings& headings) {
  return headings.size() - (is_quantity(headings.back().role) ? 1 : 0);
}

bool may_group_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  if (number.size() < 5 || number.size() > 7 || number.starts_with('0')) return false;
  return number.find_last_not_of("0123456789") == number.size() - 4 &&
         number.find_first_of(".,") == number.size() - 4;
}

/// Removes `count` UTF-8 characters from the start of `text`, or as many as it has, and returns them.
std::string_view take_characters(std::string_view& text, std::size_t count) {
  std::size_t bytes = 0;
  for (; bytes < text.size() && count > 0; --count) {
    ++bytes;
    while (bytes < text.size() && (text[bytes] & 0xC0) == 0x80) ++bytes;
  }
  const std::string_view taken = text.substr(0, bytes);
  text.remove_prefix(bytes);
  return taken;
}

class BodyReader {
 public:
  BodyReader(Input& input, const Body& body, const Headings& headings)
      : input_(input),
        body_(body),
        headings_(headings),
        splitter_(body.separator, first_comment_column(headings)),
        may_have_commas_(body.start.rest.find(',') != std::string_view::npos),
        numbers_(headings.size()),
        kept_(headings.size()) {
    for (const CellRule& rule : body.rules) rules_.insert(rules_.end(), rule.components, rule);
    has_lists_ = rules_.size() > body.rules.size();
    rules_.resize(headings.size());
  }

  std::vector<Column::Values> read() {
    for (Cursor cursor = body_.start; !cursor.at_end();) {
      line_ = cursor.line;
      const std::size_t bytes_left = cursor.rest.size();
      if (is_comment(cursor.rest)) {
        note_if_star(cursor.take_line());
        continue;
      }
      const Cells& cells =
          body_.has_fixed_widths ? cut_at_widths(cursor.take_line()) : splitter_.take_row(cursor);
      if (bytes_left - cursor.rest.size() > limits::line_bytes)
        fail(fmt::format("longer than the limit of {} bytes", limits::line_bytes));
      if (filled_width(cells) > 0) read_row(has_lists_ ? open_lists(cells) : cells);
      if (input_.line.size() == rows_of_estimate) reserve_rows(cursor.rest.size());
    }
    if (seen_comma_) input_.details.emplace_back("commas are decimal marks");
    std::vector<Column::Values> values;
    for (std::size_t k = 0; k < headings_.size(); ++k) {
      if (is_quantity(headings_[k].role)) {
        values.emplace_back(std::move(numbers_[k]));
      } else if (rules_[k].is_text) {
        values.emplace_back(std::vector<std::string>(kept_[k].begin(), kept_[k].end()));
      } else {
        values.push_back(to_values(kept_[k]));
      }
    }
    return values;
  }

  bool is_empty(std::size_t column) const { return filled_width(kept_[column]) == 0; }

 private:
  [[noreturn]] void fail(const std::string& cause) const { input_.fail(cause, line_); }

  /// Makes room for as many rows as the first ones suggest, since columns that grow are copied again and
  /// again.
  void reserve_rows(std::size_t bytes_left) {
    const std::size_t bytes_per_row = (body_.start.rest.size() - bytes_left) / rows_of_estimate;
    const std::size_t rows = std::min(rows_of_estimate + bytes_left / bytes_per_row * 11 / 10, limits::stars);
    for (std::size_t k = 0; k < headings_.size(); ++k) {
      if (is_quantity(headings_[k].role)) numbers_[k].reserve(rows);
    }
  }

  const Cells& cut_at_widths(std::string_view line) {
    const auto check_gap = [&](std::string_view gap) {
      if (gap.find_first_not_of(" |") == std::string_view::npos) return;
      fail(fmt::format("'{}' lies outside the columns that the header marks", excerpt(trimmed(gap))));
    };
    made_.clear();
    std::size_t passed = 0;
    for (const CellRule& rule : body_.rules) {
      check_gap(take_characters(line, rule.first - 1 - passed));
      made_.push_back(trimmed(take_characters(line, rule.last - rule.first + 1)));
      passed = rule.last;
    }
    check_gap(line);
    return made_;
  }

  const Cells& open_lists(const Cells& cells) {
    made_.clear();
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const std::size_t components = k < body_.rules.size() ? body_.rules[k].components : 1;
      const Cells entries = components == 1 ? Cells{cells[k]} : split(unbracketed(cells[k]), ',');
      if (entries.size() != components)
        fail(fmt::format("'{}' is not a list of {} numbers", excerpt(cells[k]), components));
      made_.insert(made_.end(), entries.begin(), entries.end());
    }
    return made_;
  }

  void read_row(const Cells& cells) {
    if (cells.size() < headings_.size() || filled_width(cells) > headings_.size()) {
      fail(fmt::format("found {} columns, but expected {} ({})", filled_width(cells), headings_.size(),
                       describe(headings_)));
    }
    if (input_.line.size() == limits::stars)
      fail(fmt::format("more than the limit of {} stars", limits::stars));
    if (!is_quantity(headings_.front().role) && lower_case(cells.front()) == "total")
      fail("this row is a total, not a star; remove it, or put # before it");

    for (std::size_t k = 0; k < headings_.size(); ++k) {
      const std::string_view cell = cells[k] == rules_[k].null_mark ? "" : cells[k];
      if (is_quantity(headings_[k].role)) {
        numbers_[k].push_back(number(cell, k));
      } else if (headings_[k].role != Role::skip) {
        kept_[k].push_back(cell);
      }
    }
    input_.line.push_back(static_cast<std::uint32_t>(line_));
  }

  double number(std::string_view cell, std::size_t column) {
    const std::optional<double> value = to_number(cell);
    if (!value || !std::isfinite(*value)) {
      fail(fmt::format(
          "column {} ({}) {}", column + 1, excerpt(headings_[column].text),
          cell.empty() ? "is empty" : fmt::format("holds '{}', not a finite number", excerpt(cell))));
    }
    check_marks(cell);
    return *value;
  }

  /// In a file with both marks, 1,234 or 1.234 may as well be a thousand and more.
  void check_marks(std::string_view cell) {
    seen_point_ = seen_point_ || cell.find('.') != std::string_view::npos;
    seen_comma_ = seen_comma_ || (may_have_commas_ && cell.find(',') != std::string_view::npos);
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

  /// A name such as "#12" in the first column would otherwise lose its star without a word.
  void note_if_star(std::string_view comment) {
    if (noted_comment_ || headings_.front().role != Role::extra) return;
    Cursor cursor{trimmed(comment).substr(1)};
    const Cells& cells = splitter_.take_row(cursor);
    if (cells.size() != headings_.size() ||
        !std::ranges::any_of(cells, [](auto cell) { return to_number(cell).has_value(); }))
      return;
    input_.notes.push_back(
        fmt::format("lines that start with #, such as line {}, are comments and not stars", line_));
    noted_comment_ = true;
  }

  Input& input_;
  const Body& body_;
  const Headings& headings_;
  std::vector<CellRule> rules_;  ///< for each heading
  bool has_lists_ = false;
  Splitter splitter_;
  bool may_have_commas_;  ///< One search of the whole text is quicker than one of each cell.
  Cells made_;            ///< the cells of the present row, where they do not come from the splitter
  std::vector<std::vector<double>> numbers_;  ///< of the columns that are quantities
  std::vector<Cells> kept_;                   ///< the cells of the ID and the extra columns
  bool noted_comment_ = false;
  std::size_t line_ = 0;
  bool seen_point_ = false, seen_comma_ = false;
  std::string_view doubtful_;  ///< the first number that may have a mark between thousands
  std::size_t doubtful_line_ = 0;
};

}  // namespace

void read_body(Input& input, const Body& body, table::Table& table) {
  BodyReader reader(input, body, table.headings);
  table.values = reader.read();
  // A separator at the start of each row makes a column with neither name nor content.
  for (std::size_t k = table.headings.size(); k-- > 0;) {
    if (table.headings[k].role != Role::extra || !table.headings[k].text.empty() || !reader.is_empty(k))
      continue;
    table.headings.erase(table.headings.begin() + static_cast<std::ptrdiff_t>(k));
    table.values.erase(table.values.begin() + static_cast<std::ptrdiff_t>(k));
  }
}

}  // namespace tucana::text
