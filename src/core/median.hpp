#pragma once

#include <algorithm>
#include <vector>

#include "core/vec3.hpp"

namespace tucana {

/// The upper median; 0 of nothing.
inline double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// Axis by axis: a centre that no outlier can pull away.
inline Vec3 median(const std::vector<Vec3>& points) {
  Vec3 centre;
  std::vector<double> values(points.size());
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    std::ranges::transform(points, values.begin(), axis);
    centre.*axis = median(values);
  }
  return centre;
}

/// The median distance from `centre` of the points that are not at it.
inline double median_distance(const std::vector<Vec3>& points, Vec3 centre) {
  std::vector<double> distances;
  for (const Vec3 point : points) {
    if (point != centre) distances.push_back(norm(point - centre));
  }
  return median(std::move(distances));
}

}  // namespace tucana
