#include "io/text/rows.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/limits.hpp"

namespace tucana::text {
namespace {

bool is_line_end(char c) { return c == '\n' || c == '\r'; }

}  // namespace

std::string_view Cursor::take_line() {
  const std::string_view taken(rest.begin(), std::ranges::find_if(rest, is_line_end));
  rest.remove_prefix(taken.size());
  if (rest.starts_with('\r')) rest.remove_prefix(1);
  if (rest.starts_with('\n')) rest.remove_prefix(1);
  ++line;
  return taken;
}

bool is_comment(std::string_view line) {
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  if (!line.starts_with('#')) return line.starts_with("```");
  constexpr std::string_view errors[] = {"#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"};
  return std::ranges::none_of(errors, [&](std::string_view error) { return line.starts_with(error); });
}

const Cells& Splitter::take_row(Cursor& cursor) {
  cells_.clear();
  while (cells_.size() <= limits::columns) {
    skip_padding(cursor.rest);
    if (separator_ == blanks && at_row_end(cursor.rest)) break;
    if (!take_quoted(cursor)) take_bare(cursor);
    if (!cursor.rest.starts_with(separator_) && separator_ != blanks) break;
    if (separator_ != blanks) cursor.rest.remove_prefix(1);
  }
  cursor.take_line();
  return cells_;
}

void Splitter::skip_padding(std::string_view& rest) const {
  while (!rest.empty() && is_padding(rest.front())) rest.remove_prefix(1);
}

bool Splitter::at_row_end(std::string_view rest) const {
  return rest.empty() || is_line_end(rest.front()) ||
         (rest.front() == '#' && cells_.size() >= comments_from_ && is_comment(rest));
}

bool Splitter::take_quoted(Cursor& cursor) {
  if (!cursor.rest.starts_with('"')) return false;
  const std::string_view reach = cursor.rest.substr(0, limits::line_bytes);
  std::size_t close = reach.find('"', 1);
  while (close != std::string_view::npos && reach.substr(close).starts_with("\"\""))
    close = reach.find('"', close + 2);
  if (close == std::string_view::npos) return false;

  std::string_view after = cursor.rest.substr(close + 1);
  const bool blank_follows = !after.empty() && is_padding(after.front());
  skip_padding(after);
  if (!at_row_end(after) && !(separator_ == blanks ? blank_follows : after.front() == separator_))
    return false;

  std::string_view cell = reach.substr(1, close - 1);
  cursor = {after, cursor.line + std::ranges::count(cell, '\n')};
  if (cell.find('"') != std::string_view::npos) {
    std::string& single = unescaped_.emplace_back();
    for (std::size_t i = 0; i < cell.size(); i += cell[i] == '"' ? 2 : 1) single += cell[i];
    cell = single;
  }
  cells_.push_back(cell);
  return true;
}

void Splitter::take_bare(Cursor& cursor) {
  const char stop = separator_;
  const char other_stop = separator_ == blanks ? '\t' : cells_.size() >= comments_from_ ? '#' : stop;
  // Digits, which are most of a table, are told from every mark that can end a cell by one comparison.
  const auto ends_cell = [&](char c) {
    return (c < '-' || c == ';' || c == '|') && (c == stop || c == other_stop || is_line_end(c));
  };
  const std::string_view cell(cursor.rest.begin(), std::ranges::find_if(cursor.rest, ends_cell));
  cursor.rest.remove_prefix(cell.size());
  cells_.push_back(separator_ == blanks ? cell : trimmed(cell));
}

void use_plain_blanks(std::string& text) {
  // These are the no-break, en, em, figure, thin, narrow no-break and zero-width spaces.
  constexpr std::string_view spaces[] = {"\u00A0", "\u2002", "\u2003", "\u2007",
                                         "\u2009", "\u202F", "\u200B"};
  if (text.find('\xC2') == std::string::npos && text.find('\xE2') == std::string::npos) return;
  std::size_t written = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.front() == '"') is_quoted = !is_quoted;
    const auto* const space =
        is_quoted || (rest.front() & 0x80) == 0
            ? std::end(spaces)
            : std::ranges::find_if(spaces, [&](auto one) { return rest.starts_with(one); });
    text[written++] = space == std::end(spaces) ? rest.front() : ' ';
    if (space != std::end(spaces)) at += space->size() - 1;
  }
  text.resize(written);
}

std::size_t filled_width(const Cells& cells) {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

}  // namespace tucana::text
