#include "io/text/nemo.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "io/limits.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

class Blocks {
 public:
  Blocks(const Input& input, Cursor start, std::size_t stars)
      : input_(input), cursor_(start), stars_(stars) {}

  std::size_t line() const { return line_; }

  /// The next line, which must hold `width` numbers; the rest of the result is 0.
  std::array<double, 3> take(std::size_t width, std::string_view what) {
    const Cells* cells = next_cells();
    if (cells == nullptr) input_.fail(fmt::format("it ends before {} of each of its {} stars", what, stars_));
    if (cells->size() != width) {
      input_.fail(fmt::format("found {} numbers, but expected {} for {} of one of {} stars", cells->size(),
                              width, what, stars_),
                  line_);
    }
    std::array<double, 3> value{};
    for (std::size_t k = 0; k < width; ++k) {
      const auto number = to_number((*cells)[k]);
      if (!number || !std::isfinite(*number))
        input_.fail(fmt::format("'{}' is not a finite number", excerpt((*cells)[k])), line_);
      value[k] = *number;
    }
    return value;
  }

  const Cells* next_cells() {
    while (!cursor_.at_end()) {
      line_ = cursor_.line;
      const Cells& cells = splitter_.take_row(cursor_);
      if (!cells.empty() && !is_comment(cells.front())) return &cells;
    }
    return nullptr;
  }

 private:
  const Input& input_;
  Cursor cursor_;
  std::size_t stars_;
  Splitter splitter_{blanks};
  std::size_t line_ = 0;
};

}  // namespace

std::vector<Column::Values> read_nemo_blocks(Input& input, const std::vector<NumberLine>& header) {
  const double count = header[0].values[0];
  const double dimensions = header[1].values[0];
  if (count < 1 || count > limits::stars || count != std::floor(count)) {
    input.fail(fmt::format("the header says {} stars, but the limit is 1 to {}", count, limits::stars),
               header[0].start.line);
  }
  if (dimensions != 2 && dimensions != 3) {
    input.fail(fmt::format("NEMO's layout has 2 or 3 dimensions, not {}", dimensions), header[1].start.line);
  }
  const auto n = static_cast<std::size_t>(count);
  const auto width = static_cast<std::size_t>(dimensions);

  Blocks blocks(input, header[2].start, n);
  blocks.take(1, "the time");
  std::array<std::vector<double>, table::needed_roles> columns;
  for (std::size_t i = 0; i < n; ++i) {
    columns[0].push_back(blocks.take(1, "the mass")[0]);
    input.line.push_back(static_cast<std::uint32_t>(blocks.line()));
  }
  for (const auto& [first, what] : {std::pair(1, "the position"), std::pair(4, "the velocity")}) {
    for (std::size_t i = 0; i < n; ++i) {
      const std::array<double, 3> vector = blocks.take(width, what);
      for (std::size_t axis = 0; axis < vector.size(); ++axis) columns[first + axis].push_back(vector[axis]);
    }
  }

  input.details.emplace_back("blocks of masses, positions and velocities");
  if (blocks.next_cells() != nullptr) {
    input.notes.push_back(fmt::format("read its first frame, and nothing from line {} on", blocks.line()));
  }
  return {std::make_move_iterator(columns.begin()), std::make_move_iterator(columns.end())};
}

}  // namespace tucana::text
