#include "analysis/selection.hpp"

#include <algorithm>
#include <limits>

#include "core/numbers.hpp"
#include "core/option.hpp"

namespace tucana {
namespace {

/// Clears the marks of the rows whose values lie in none of `ranges`. Each is `A`, `A..B`, `A..` or `..B`.
template <class Value, class Parse>
void keep_within(const std::vector<Value>& values, const std::vector<std::string>& ranges, const Parse& parse,
                 std::vector<bool>& marks) {
  using Limit = decltype(parse(""));
  std::vector<std::pair<Limit, Limit>> limits;
  for (const std::string_view range : ranges) {
    const std::size_t dots = range.find("..");
    const std::string_view low = trimmed(range.substr(0, dots));
    const std::string_view high = dots == std::string_view::npos ? low : trimmed(range.substr(dots + 2));
    limits.emplace_back(low.empty() ? std::numeric_limits<Limit>::lowest() : parse(low),
                        high.empty() ? std::numeric_limits<Limit>::max() : parse(high));
    if (limits.back().first > limits.back().second)
      throw InputError("in {}, the smaller value comes first", range);
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto value = static_cast<Limit>(values[i]);
    const auto holds = [value](const auto& limit) { return value >= limit.first && value <= limit.second; };
    if (std::ranges::none_of(limits, holds)) marks[i] = false;
  }
}

void keep_matching(const StarTable& stars, const std::string& name, const std::vector<std::string>& wanted,
                   std::vector<bool>& marks) {
  const auto number_in = [&stars](std::optional<Dimension> dimension) {
    return [&stars, dimension](std::string_view text) {
      return dimension ? parse_quantity(text, *dimension, stars.units) : parse_real(text);
    };
  };
  if (name == "id") return keep_within(stars.id, wanted, parse_count, marks);
  if (name == "mass") return keep_within(stars.mass, wanted, number_in(Dimension::mass), marks);
  std::string known = "id, mass";
  for (const StarProperty& property : star_properties) {
    const std::vector<double>& values = stars.*property.values;
    if (values.empty()) continue;
    if (property.name == name) return keep_within(values, wanted, number_in(property.dimension), marks);
    known += fmt::format(", {}", property.name);
  }
  for (const Column& column : stars.extra) {
    known += ", " + column.name;
    if (lower_case(column.name) != name) continue;
    return std::visit(
        [&]<class Value>(const std::vector<Value>& values) {
          if constexpr (std::is_arithmetic_v<Value>) {
            keep_within(values, wanted, number_in({}), marks);
          } else {
            for (std::size_t i = 0; i < values.size(); ++i)
              marks[i] = marks[i] && std::ranges::count(wanted, values[i]) > 0;
          }
        },
        column.values);
  }
  throw InputError("the stars have no column '{}'; they have {}", name, known);
}

}  // namespace

Selection::Selection(std::string_view text) {
  for (const std::string_view line : split(text, '\n')) {
    const std::size_t equals = line.find('=');
    const auto values = split(line.substr(equals + 1), ',');
    if (equals == std::string_view::npos || std::ranges::count(values, "") > 0)
      throw InputError("'{}' is not a column with its values, like mass=0.5..2 or id=3,17", line);
    conditions_.push_back({lower_case(trimmed(line.substr(0, equals))), {values.begin(), values.end()}});
  }
}

std::vector<bool> Selection::apply(const StarTable& stars) const {
  std::vector<bool> marks(stars.size(), true);
  for (const Condition& condition : conditions_)
    keep_matching(stars, condition.column, condition.values, marks);
  return marks;
}

std::vector<ChosenBody> members_of(const StarTable& stars, const Cluster& cluster,
                                   const std::vector<bool>& is_chosen) {
  std::vector<ChosenBody> members(cluster.bodies().size());
  std::vector<std::size_t> counts(members.size());
  for (std::size_t i = 0; i < stars.size(); ++i) {
    const std::size_t body = cluster.multiples.body_of_star[i];
    if (body == Multiples::no_body) continue;
    ++counts[body];
    if (is_chosen[i]) members[body].star_masses.push_back(stars.mass[i]);
  }
  for (std::size_t k = 0; k < members.size(); ++k) {
    ChosenBody& member = members[k];
    static_cast<Body&>(member) = cluster.bodies()[k];
    member.is_multiple = counts[k] > 1;
    if (member.star_masses.size() == counts[k]) continue;
    member.mass = 0;
    for (const double mass : member.star_masses) member.mass += mass;
  }
  std::erase_if(members, [](const ChosenBody& member) { return member.star_masses.empty(); });
  return members;
}

}  // namespace tucana
