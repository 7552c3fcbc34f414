#include "core/place_order.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include "core/parallel_for.hpp"

namespace tucana {
namespace {

struct Point {
  std::array<double, 3> x;
  std::size_t row;
};

void sort_by_place(std::span<Point> points, std::size_t axis, unsigned threads, std::size_t longest_run) {
  if (points.size() <= longest_run) return;
  const std::size_t half = points.size() / 2;
  std::ranges::nth_element(points, points.subspan(half).begin(), [axis](const Point& a, const Point& b) {
    return a.x[axis] != b.x[axis] ? a.x[axis] < b.x[axis] : std::tie(a.x, a.row) < std::tie(b.x, b.row);
  });
  const std::array halves{points.first(half), points.subspan(half)};
  const auto sort_half = [&](std::size_t k) {
    sort_by_place(halves[k], (axis + 1) % 3, threads / 2, longest_run);
  };
  if (threads > 1 && half >= calls_worth_a_thread) return parallel_for(2, sort_half, 1);
  sort_half(0);
  sort_half(1);
}

}  // namespace

std::vector<std::size_t> rows_by_place(std::span<const Vec3> points, std::size_t longest_run) {
  std::vector<Point> sorted(points.size());
  for (std::size_t i = 0; i < points.size(); ++i) sorted[i] = {{points[i].x, points[i].y, points[i].z}, i};
  sort_by_place(sorted, 0, most_threads, longest_run);
  std::vector<std::size_t> rows(points.size());
  std::ranges::transform(sorted, rows.begin(), &Point::row);
  return rows;
}

}  // namespace tucana
