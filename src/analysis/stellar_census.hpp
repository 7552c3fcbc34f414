#pragma once

#include <array>
#include <string_view>

#include "core/star_table.hpp"

namespace tucana {

/// The stars of a range of stellar types.
struct TypeGroup {
  std::string_view name;
  int first_type, last_type;
};

constexpr std::array<TypeGroup, 6> type_groups{{{"main_sequence", 0, 1},
                                                {"giants", 2, 6},
                                                {"helium_stars", 7, 9},
                                                {"white_dwarfs", 10, 12},
                                                {"neutron_stars", 13, 13},
                                                {"black_holes", 14, 14}}};

struct Headcount {
  std::uint64_t stars = 0;
  double mass = 0;
};

/// Tracers are not counted.
inline Headcount count_types(const StarTable& stars, int first_type, int last_type) {
  Headcount count;
  for (std::size_t i = 0; i < stars.type.size(); ++i) {
    if (stars.type[i] < first_type || stars.type[i] > last_type || stars.mass[i] == 0) continue;
    ++count.stars;
    count.mass += stars.mass[i];
  }
  return count;
}

}  // namespace tucana
