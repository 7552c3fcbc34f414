#include "core/particles.hpp"

#include <algorithm>
#include <numeric>

namespace tucana {

Particles select(const Particles& stars, std::span<const std::size_t> rows) {
  const auto chosen = [&](const auto& values) { return select(std::span(values), rows); };
  Particles subset{stars.time,
                   stars.units,
                   chosen(stars.id),
                   chosen(stars.mass),
                   chosen(stars.position),
                   chosen(stars.velocity),
                   chosen(stars.radius)};
  for (const Column& column : stars.extra) {
    subset.extra.push_back(
        {column.name,
         std::visit([&](const auto& values) -> Column::Values { return chosen(values); }, column.values)});
  }
  return subset;
}

std::vector<std::size_t> rows_by_id(const Particles& stars) {
  std::vector<std::size_t> rows(stars.size());
  std::iota(rows.begin(), rows.end(), 0);
  std::sort(rows.begin(), rows.end(),
            [&](std::size_t a, std::size_t b) { return stars.id[a] < stars.id[b]; });
  return rows;
}

}  // namespace tucana
