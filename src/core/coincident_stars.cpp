#include "core/coincident_stars.hpp"

#include <algorithm>
#include <tuple>

#include "core/errors.hpp"
#include "core/sorted_indices.hpp"

namespace tucana {

std::optional<std::pair<std::size_t, std::size_t>> find_coincident_stars(const StarTable& stars) {
  // In this order, stars at one point are next to each other, and the massive ones come first.
  const auto key = [&](std::size_t i) {
    const Vec3 x = stars.position[i];
    return std::tuple(x.x, x.y, x.z, stars.mass[i] == 0);
  };
  const std::vector<std::size_t> rows = sorted_indices(stars.size(), key);
  const auto pair = std::ranges::adjacent_find(rows, [&](std::size_t a, std::size_t b) {
    return stars.mass[a] > 0 && stars.position[a] == stars.position[b];
  });
  if (pair == rows.end()) return {};
  return std::minmax(pair[0], pair[1]);
}

void refuse_coincident_stars(const StarTable& stars) {
  if (const auto pair = find_coincident_stars(stars)) {
    throw InputError(
        "stars {} and {} are at the same point, so the force between them is infinite; move or remove one, "
        "or give a softening",
        stars.id[pair->first], stars.id[pair->second]);
  }
}

}  // namespace tucana
