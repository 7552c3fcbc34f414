#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace tucana::text {

using Cells = std::vector<std::string_view>;

/// As a separator, any run of blanks and tabs.
constexpr char blanks = ' ';

/// A place in a text, at the start of a line.
struct Cursor {
  std::string_view rest;
  std::size_t line = 1;

  bool at_end() const { return rest.empty(); }
  /// Moves on by one line, and returns it without its end: LF, CRLF or CR.
  std::string_view take_line();
};

/// Whether the text starts with a line that is a `#` comment (a spreadsheet's `#N/A` is none) or a Markdown
/// code fence.
bool is_comment(std::string_view line);

/// Cuts rows into trimmed cells, which may be in double quotes as in RFC 4180. The cells stay valid as long
/// as the text and the splitter.
class Splitter {
 public:
  /// From cell `comments_from` on, and always between blanks, a `#` starts a comment.
  explicit Splitter(char separator, std::size_t comments_from = 0)
      : separator_(separator), comments_from_(separator == blanks ? 0 : comments_from) {}

  /// Takes one row, which is one line unless a quoted cell has line ends in it. A quote that is not closed
  /// at the end of a cell is an ordinary character.
  const Cells& take_row(Cursor& cursor);

 private:
  bool is_padding(char c) const { return c == ' ' || (c == '\t' && separator_ != '\t'); }
  bool take_quoted(Cursor& cursor);
  void take_bare(Cursor& cursor);
  void skip_padding(std::string_view& rest) const;
  bool at_row_end(std::string_view rest) const;

  char separator_;
  std::size_t comments_from_;
  Cells cells_;
  std::deque<std::string> unescaped_;
};

/// Replaces the no-break and other wide spaces of web pages and word processors by blanks, except within
/// quotes.
void use_plain_blanks(std::string& text);

/// The number of cells, not counting empty ones at the end.
std::size_t filled_width(const Cells& cells);

}  // namespace tucana::text
