// NEMO's structured files: nested sets of named arrays, in binary or as the text that `tsf` prints.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/text.hpp"
#include "io/binary/records.hpp"
#include "io/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/rows.hpp"

namespace tucana {
namespace {

/// The magic numbers before an item that is one value, and before one that is an array.
constexpr std::string_view single_mark = "\x92\x09", array_mark = "\x92\x0b";

/// An array of the file, not yet decoded.
struct NemoItem {
  std::string_view content;
  std::size_t real_size = 0;  ///< in a binary file; 0 for text
};

/// The items by name. A frame keeps those of earlier frames, since often only the first has masses.
using NemoFrame = std::map<std::string_view, NemoItem>;

class NemoFrames {
 public:
  void add(std::string_view name, NemoItem item) {
    constexpr std::string_view wanted[] = {"Time", "Mass", "PhaseSpace", "Position", "Velocity"};
    if (std::ranges::count(wanted, name) > 0) latest_[name] = item;
    has_new_stars_ = has_new_stars_ || name == "PhaseSpace" || name == "Position";
  }

  void end_set() {
    if (std::exchange(has_new_stars_, false)) frames_.push_back(latest_);
  }

  void read(Input& input, const Request& request) const {
    input.format = "nemo";
    refuse_column_list(input, request);
    const NemoFrame& frame = frames_[chosen_frame(input, request.part, frames_.size())];
    const auto numbers = [&](std::string_view name) {
      if (!frame.contains(name)) input.fail(fmt::format("its snapshot has no {}", name));
      return decode(input, frame.at(name));
    };
    StarTable& stars = input.stars;
    stars.mass = numbers("Mass");
    check_star_count(input, stars.size());
    const auto vectors = [&](std::string_view name, std::size_t each) {
      const std::vector<double> all = numbers(name);
      if (all.size() != 3 * each * stars.size()) {
        input.fail(fmt::format("its {} has {} numbers, but {} stars in three dimensions need {}", name,
                               all.size(), stars.size(), 3 * each * stars.size()));
      }
      return vectors_of(all);
    };
    if (frame.contains("PhaseSpace")) {
      const std::vector<Vec3> both = vectors("PhaseSpace", 2);
      for (std::size_t k = 0; k < both.size(); ++k)
        (k % 2 == 0 ? stars.position : stars.velocity).push_back(both[k]);
    } else {
      stars.position = vectors("Position", 1);
      stars.velocity = vectors("Velocity", 1);
    }
    if (const auto time = frame.contains("Time") ? numbers("Time") : std::vector<double>(); !time.empty())
      stars.time = time.front();
  }

 private:
  static std::vector<double> decode(const Input& input, const NemoItem& item) {
    if (item.real_size != 0) return reals_of(item.content, item.real_size);
    std::vector<double> numbers;
    for (text::Cursor cursor{item.content}; !cursor.at_end();) {
      for (const std::string_view word : split(cursor.take_line(), ' ')) {
        if (word == ".") input.fail("tsf has left out numbers; give it allline=true");
        const auto number = text::to_number(word);
        if (!number && !word.empty()) input.fail(fmt::format("'{}' is not a number", text::excerpt(word)));
        if (number) numbers.push_back(*number);
      }
    }
    return numbers;
  }

  NemoFrame latest_;
  bool has_new_stars_ = false;
  std::vector<NemoFrame> frames_;
};

std::size_t size_of_type(const Input& input, std::string_view type) {
  constexpr std::string_view letters = "abcshifld";
  constexpr std::size_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8};
  if (type.size() != 1 || letters.find(type) == std::string_view::npos)
    input.fail(fmt::format("it has an item of the unknown type '{}'", text::excerpt(type)));
  return sizes[letters.find(type)];
}

}  // namespace

bool is_nemo_tsf(std::string_view text) {
  constexpr std::size_t longest_history = 1 << 16;
  for (text::Cursor cursor{text.substr(0, longest_history)}; !cursor.at_end();) {
    if (trimmed(cursor.take_line()) == "set SnapShot") return true;
  }
  return false;
}

void read_nemo_tsf(Input& input, std::string_view text, const Request& request) {
  NemoFrames frames;
  std::string_view name,
      content;  // of the item being read, whose content runs up to the next line with a word
  for (text::Cursor cursor{text}; !cursor.at_end();) {
    const std::string_view line = trimmed(cursor.take_line());
    if (line.empty() || line.front() < 'a' || line.starts_with("nan") || line.starts_with("inf")) continue;
    if (!name.empty()) frames.add(std::exchange(name, {}), {{content.data(), line.data()}});
    if (line == "tes") frames.end_set();
    if (!line.starts_with("double ") && !line.starts_with("float ")) continue;
    const std::string_view item = trimmed(line.substr(line.find(' ')));
    name = item.substr(0, item.find_first_of("[ "));
    content = item.substr(std::min(item.find(' '), item.size()));
  }
  frames.read(input, request);
}

bool is_nemo_binary(std::string_view start) {
  return start.starts_with(single_mark) || start.starts_with(array_mark);
}

void read_nemo_binary(Input& input, std::string_view bytes, const Request& request) {
  NemoFrames frames;
  for (ByteCursor cursor(input, bytes); !cursor.at_end();) {
    const std::string_view mark = cursor.take(2);
    if (!is_nemo_binary(mark)) input.fail("one of its NEMO items is damaged");
    const std::string_view type = cursor.take_string();
    if (type == ")") {
      frames.end_set();
      continue;
    }
    const std::string_view name = cursor.take_string();
    if (type == "(") continue;
    const std::size_t size = size_of_type(input, type);
    std::size_t length = size;
    // An array's dimensions end with a 0. The bound keeps their product from overflowing.
    for (std::uint32_t extent = 0; mark == array_mark && (extent = cursor.take<std::uint32_t>()) != 0;)
      length = extent > bytes.size() / length ? bytes.size() + 1 : length * extent;
    const std::string_view content = cursor.take(length);
    if (type == "f" || type == "d") frames.add(name, {content, size});
  }
  frames.read(input, request);
}

}  // namespace tucana
