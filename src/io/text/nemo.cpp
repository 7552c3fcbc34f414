#include "io/text/nemo.hpp"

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
  Vec3 take(std::size_t width, std::string_view what) {
    const Cells* cells = next_cells();
    if (cells == nullptr) input_.fail(fmt::format("it ends before {} of each of its {} stars", what, stars_));
    if (cells->size() != width) {
      input_.fail(fmt::format("found {} numbers, but expected {} for {} of one of {} stars", cells->size(),
                              width, what, stars_),
                  line_);
    }
    double value[3] = {};
    for (std::size_t k = 0; k < width; ++k) {
      const auto number = to_number((*cells)[k]);
      if (!number || !std::isfinite(*number))
        input_.fail(fmt::format("'{}' is not a finite number", excerpt((*cells)[k])), line_);
      value[k] = *number;
    }
    return {value[0], value[1], value[2]};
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

void read_nemo_blocks(Input& input, const std::vector<NumberLine>& header) {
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

  StarTable& stars = input.stars;
  Blocks blocks(input, header[2].start, n);
  blocks.take(1, "the time");
  for (std::size_t i = 0; i < n; ++i) {
    stars.mass.push_back(blocks.take(1, "the mass").x);
    input.line.push_back(static_cast<std::uint32_t>(blocks.line()));
  }
  for (std::size_t i = 0; i < n; ++i) stars.position.push_back(blocks.take(width, "the position"));
  for (std::size_t i = 0; i < n; ++i) stars.velocity.push_back(blocks.take(width, "the velocity"));

  input.details.emplace_back("blocks of masses, positions and velocities");
  if (blocks.next_cells() != nullptr) {
    input.notes.push_back(fmt::format("read its first frame, and nothing from line {} on", blocks.line()));
  }
}

}  // namespace tucana::text
