#include "core/neighbour_tree.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <nanoflann.hpp>
#include <optional>
#include <vector>

#include "core/parallel_for.hpp"
#include "core/place_order.hpp"

namespace tucana {
namespace {

using Point = std::array<double, 3>;

constexpr double infinity = std::numeric_limits<double>::infinity();
/// A region has a tree of its own, so that threads can build them side by side.
constexpr std::size_t least_in_a_region = 4096, most_regions = 16;

/// The bodies in a box, as nanoflann asks for them.
struct Region {
  using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Region>, Region, 3>;

  std::span<const std::size_t> rows;
  std::vector<Point> points;
  Point low{infinity, infinity, infinity}, high{-infinity, -infinity, -infinity};
  std::optional<Tree> tree;

  void build(std::span<const Vec3> positions) {
    points.reserve(rows.size());
    for (const std::size_t row : rows) {
      const Point& point = points.emplace_back(Point{positions[row].x, positions[row].y, positions[row].z});
      for (std::size_t axis = 0; axis < 3; ++axis) {
        low[axis] = std::min(low[axis], point[axis]);
        high[axis] = std::max(high[axis], point[axis]);
      }
    }
    tree.emplace(3, *this, nanoflann::KDTreeSingleIndexAdaptorParams(/*leaf_max_size=*/16));
  }

  double squared_distance_to(const Point& point) const {
    double sum = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double gap = std::max({low[axis] - point[axis], point[axis] - high[axis], 0.0});
      sum += gap * gap;
    }
    return sum;
  }

  /// Merges its nearest bodies into a list in rising order of squared distances.
  void search(const Point& point, std::span<std::uint32_t> index, std::span<double> distance2) const {
    std::array<std::uint32_t, most_nearest> own_index;
    std::array<double, most_nearest> own_distance2;
    const std::size_t found =
        tree->knnSearch(point.data(), index.size(), own_index.data(), own_distance2.data());
    for (std::size_t k = 0; k < found && own_distance2[k] < distance2.back(); ++k) {
      std::size_t place = index.size() - 1;
      for (; place > 0 && own_distance2[k] < distance2[place - 1]; --place) {
        distance2[place] = distance2[place - 1];
        index[place] = index[place - 1];
      }
      distance2[place] = own_distance2[k];
      index[place] = static_cast<std::uint32_t>(rows[own_index[k]]);
    }
  }

  std::size_t kdtree_get_point_count() const { return points.size(); }
  double kdtree_get_pt(std::size_t i, std::size_t axis) const { return points[i][axis]; }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }
};

/// Halves the rows as rows_by_place() does.
void deal_out(std::span<const std::size_t> rows, std::span<Region> regions) {
  if (regions.size() == 1) {
    regions.front().rows = rows;
    return;
  }
  deal_out(rows.first(rows.size() / 2), regions.first(regions.size() / 2));
  deal_out(rows.subspan(rows.size() / 2), regions.subspan(regions.size() / 2));
}

}  // namespace

struct NeighbourTree::Index {
  explicit Index(std::span<const Body> bodies)
      : regions(std::clamp<std::size_t>(std::bit_floor(bodies.size() / least_in_a_region), 1, most_regions)) {
    std::vector<Vec3> positions(bodies.size());
    std::ranges::transform(bodies, positions.begin(), &Body::position);
    rows = rows_by_place(positions, bodies.size() / regions.size() + 1);
    deal_out(rows, regions);
    parallel_for(
        regions.size(), [&](std::size_t k) { regions[k].build(positions); }, 1);
  }

  std::vector<std::size_t> rows;
  std::vector<Region> regions;
};

NeighbourTree::NeighbourTree(std::span<const Body> bodies) : index_(std::make_unique<Index>(bodies)) {}

NeighbourTree::~NeighbourTree() = default;

void NeighbourTree::search(Vec3 point, std::span<std::uint32_t> index, std::span<double> distance) const {
  const Point query{point.x, point.y, point.z};
  const std::vector<Region>& regions = index_->regions;
  std::array<double, most_regions> gaps{};
  for (std::size_t k = 0; k < regions.size(); ++k) gaps[k] = regions[k].squared_distance_to(query);
  const std::size_t home = std::min_element(gaps.begin(), gaps.begin() + regions.size()) - gaps.begin();
  std::ranges::fill(distance, infinity);
  regions[home].search(query, index, distance);
  for (std::size_t k = 0; k < regions.size(); ++k) {
    if (k != home && gaps[k] < distance.back()) regions[k].search(query, index, distance);
  }
  for (double& each : distance) each = std::sqrt(each);
}

}  // namespace tucana
