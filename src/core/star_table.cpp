#include "core/star_table.hpp"

#include <algorithm>
#include <utility>

#include "core/sorted_indices.hpp"

namespace tucana {

std::vector<Body> StarTable::bodies() const {
  std::vector<Body> all(size());
  for (std::size_t i = 0; i < size(); ++i) all[i] = body(i);
  return all;
}

Column::Values select(const Column::Values& values, std::span<const std::size_t> rows) {
  return std::visit([&](const auto& list) -> Column::Values { return select(std::span(list), rows); },
                    values);
}

Column::Values unsigned_values(std::span<const std::uint64_t> values) {
  if (std::ranges::all_of(values, [](std::uint64_t value) { return std::in_range<std::int64_t>(value); })) {
    return std::vector<std::int64_t>(values.begin(), values.end());
  }
  std::vector<std::string> digits(values.size());
  std::ranges::transform(values, digits.begin(), [](std::uint64_t value) { return std::to_string(value); });
  return digits;
}

StarTable select(const StarTable& stars, std::span<const std::size_t> rows) {
  const auto chosen = [&](const auto& values) { return select(std::span(values), rows); };
  StarTable subset{stars.time,
                   stars.units,
                   chosen(stars.id),
                   chosen(stars.mass),
                   chosen(stars.position),
                   chosen(stars.velocity),
                   chosen(stars.radius)};
  for (const Column& column : stars.extra) subset.extra.push_back({column.name, select(column.values, rows)});
  return subset;
}

bool are_distinct(std::span<const std::uint64_t> ids) {
  std::vector<std::uint64_t> sorted(ids.begin(), ids.end());
  if (!std::ranges::is_sorted(sorted)) std::ranges::sort(sorted);
  return std::ranges::adjacent_find(sorted) == sorted.end();
}

std::vector<std::size_t> rows_by_id(const StarTable& stars) {
  return sorted_indices(stars.size(), [&](std::size_t i) { return stars.id[i]; });
}

}  // namespace tucana
