#include "analysis/surroundings.hpp"

#include <numeric>

#include "core/median.hpp"

namespace tucana {

Surroundings surroundings_of(const StarTable& stars, const Field& field, double least_share) {
  if (field.empty()) return {};
  const double G = stars.units.gravitational_constant();
  const Vec3 middle = median(stars.position);
  const double radius = median_distance(stars.position, middle);
  const double own_pull = G * std::reduce(stars.mass.begin(), stars.mass.end()) / (radius * radius);
  const Field now = field.at(stars.time);
  Field well = now.only([](const shared::FieldComponent& c) { return is_centred(c) && !is_tensor_table(c); });
  const bool central =
      norm(middle) < radius && own_pull >= least_share * norm(well.acceleration({radius, 0, 0}));
  if (!central) return {.tide = now, .G = G};
  return {.tide = now.only(is_tensor_table), .well = std::move(well), .G = G};
}

}  // namespace tucana
