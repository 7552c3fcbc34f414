#include "core/neighbour_tree.hpp"

#include <limits>
#include <nanoflann.hpp>
#include <vector>

namespace tucana {
namespace {

using Point = std::array<double, 3>;

/// The points, as nanoflann asks for them.
struct Cloud {
  std::vector<Point> points;

  explicit Cloud(std::span<const Body> bodies) {
    points.reserve(bodies.size());
    for (const Body& body : bodies) points.push_back({body.position.x, body.position.y, body.position.z});
  }
  std::size_t kdtree_get_point_count() const { return points.size(); }
  double kdtree_get_pt(std::size_t i, std::size_t axis) const { return points[i][axis]; }
  bool kdtree_get_bbox(auto& /*box*/) const { return false; }
};

using Tree = nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud>, Cloud, 3>;

}  // namespace

struct NeighbourTree::Index {
  explicit Index(std::span<const Body> bodies) : cloud(bodies), tree(3, cloud, {/*leaf_max_size=*/16}) {}

  Cloud cloud;
  Tree tree;
};

NeighbourTree::NeighbourTree(std::span<const Body> bodies) : index_(std::make_unique<Index>(bodies)) {}

NeighbourTree::~NeighbourTree() = default;

void NeighbourTree::search(Vec3 point, std::span<std::uint32_t> index, std::span<double> distance) const {
  const Point query{point.x, point.y, point.z};
  const std::size_t found = index_->tree.knnSearch(query.data(), index.size(), index.data(), distance.data());
  for (std::size_t k = 0; k < distance.size(); ++k) {
    distance[k] = k < found ? std::sqrt(distance[k]) : std::numeric_limits<double>::infinity();
  }
}

}  // namespace tucana
