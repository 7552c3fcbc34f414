// Starlab's `dyn` text: a tree of `(Particle ... )Particle`, each placed relative to its parent.

#include <fmt/core.h>

#include <cmath>

#include "core/text.hpp"
#include "io/readers.hpp"
#include "io/text/cells.hpp"
#include "io/text/rows.hpp"

namespace tucana {
namespace {

struct StarlabNode {
  std::size_t line = 0;
  Vec3 position, velocity;  ///< with those of its ancestors added
  std::optional<double> mass;
  std::optional<std::uint64_t> id;
  int vectors = 0;  ///< how many of position and velocity it gave
  bool has_children = false;
};

class StarlabReader {
 public:
  explicit StarlabReader(Input& input) : input_(input) {}

  /// Reads one tree, and leaves the cursor behind it.
  void read(text::Cursor& cursor) {
    while (!cursor.at_end()) {
      line_ = cursor.line;
      const std::string_view line = trimmed(cursor.take_line());
      if (line == "(Particle") {
        open_node();
      } else if (line == ")Particle" && !path_.empty()) {
        close_node();
        if (path_.empty()) return state_units();
      } else if (line.starts_with('(') || line.starts_with(')')) {
        section_ = line.starts_with('(') ? line.substr(1) : "";
      } else if (const text::Cells parts = split(line, '='); parts.size() == 2 && !path_.empty()) {
        take_value(parts[0], parts[1]);
      }
    }
    input_.fail("it ends within a particle");
  }

 private:
  void open_node() {
    StarlabNode node{line_};
    if (!path_.empty()) {
      path_.back().has_children = true;
      node.position = path_.back().position;
      node.velocity = path_.back().velocity;
    }
    path_.push_back(node);
  }

  void close_node() {
    const StarlabNode node = path_.back();
    path_.pop_back();
    if (node.has_children) return;
    if (!node.mass || node.vectors != 2) input_.fail("this particle needs one each of m, r and v", node.line);
    StarTable& stars = input_.stars;
    check_star_count(input_, stars.size() + 1);
    if (node.id) stars.id.push_back(*node.id);
    stars.mass.push_back(*node.mass);
    stars.position.push_back(node.position);
    stars.velocity.push_back(node.velocity);
    input_.line.push_back(static_cast<std::uint32_t>(node.line));
  }

  void take_value(std::string_view key, std::string_view value) {
    StarlabNode& node = path_.back();
    if (section_.empty() && key == "i") node.id = text::to_whole_number(value);
    if (section_ == "Star" && path_.size() == 1) {
      if (key == "mass_scale") mass_scale_ = number(value);
      if (key == "size_scale") size_scale_ = number(value);
      if (key == "time_scale") time_scale_ = number(value);
    }
    if (section_ != "Dynamics") return;
    if (key == "system_time") input_.stars.time = number(value);
    if (key == "m") node.mass = number(value);
    if (key != "r" && key != "v") return;
    text::Cells words = split(value, ' ');
    std::erase(words, "");
    if (words.size() != 3) input_.fail(fmt::format("{} needs three numbers", key), line_);
    (key == "r" ? node.position : node.velocity) +=
        Vec3{number(words[0]), number(words[1]), number(words[2])};
    ++node.vectors;
  }

  double number(std::string_view word) const {
    const auto value = text::to_number(word);
    if (!value) input_.fail(fmt::format("'{}' is not a number", text::excerpt(word)), line_);
    return *value;
  }

  /// The scales are a solar mass, a solar radius and a Myr in the file's units, in which G is 1. They are -1
  /// if the stars have no physical size.
  void state_units() {
    if (mass_scale_ <= 0 || size_scale_ <= 0) return input_.state_units({});
    const double mass = si::solar_mass / mass_scale_;
    const double length = si::solar_radius / size_scale_;
    const double speed = time_scale_ > 0 ? length * time_scale_ / (1e6 * si::year)
                                         : std::sqrt(si::gravitational_constant * mass / length);
    input_.state_units({unit_of_size(mass, Dimension::mass), unit_of_size(length, Dimension::length),
                        unit_of_size(speed, Dimension::speed), 1});
  }

  Input& input_;
  std::vector<StarlabNode> path_;  ///< from the root to the node being read
  std::string_view section_;
  std::size_t line_ = 0;
  double mass_scale_ = 0, size_scale_ = 0, time_scale_ = 0;
};

}  // namespace

bool is_starlab(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size())).starts_with("(Particle");
}

void read_starlab(Input& input, std::string_view text, const Request& request) {
  input.format = "starlab";
  refuse_column_list(input, request);
  std::vector<text::Cursor> frames;
  std::ptrdiff_t depth = 0;
  for (text::Cursor cursor{text}; !cursor.at_end();) {
    const text::Cursor start = cursor;
    const std::string_view line = trimmed(cursor.take_line());
    if (line == "(Particle" && depth++ == 0) frames.push_back(start);
    if (line == ")Particle") --depth;
  }
  StarlabReader(input).read(frames[chosen_frame(input, request.part, frames.size())]);
  if (input.stars.id.size() != input.stars.size()) input.stars.id.clear();
}

}  // namespace tucana
