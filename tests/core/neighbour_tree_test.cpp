#include "core/neighbour_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"

namespace tucana::test {
namespace {

TEST(NeighbourTree, FindsWhatASearchThroughAllBodiesDoes) {
  constexpr std::size_t count = 7;
  for (const std::size_t n : {3, 500, 8192, 70'001}) {
    Random random(n, Random::Stream::sphere);
    std::vector<Body> bodies(n);
    for (Body& body : bodies) body.position = random.direction() / std::sqrt(random.uniform());
    const NeighbourTree tree(bodies);
    for (std::size_t trial = 0; trial < 200; ++trial) {
      const Vec3 point = trial % 2 == 0 ? bodies[trial % n].position : 2 * random.normal_vector();
      std::vector<std::pair<double, std::size_t>> all;
      all.reserve(n);
      for (std::size_t i = 0; i < n; ++i) all.emplace_back(norm(bodies[i].position - point), i);
      std::ranges::partial_sort(all, all.begin() + static_cast<std::ptrdiff_t>(std::min(count, n)));
      const Nearest<count> found = tree.nearest<count>(point);
      for (std::size_t k = 0; k < count; ++k) {
        if (k >= n) {
          EXPECT_TRUE(std::isinf(found.distance[k]));
          continue;
        }
        ASSERT_EQ(found.index[k], all[k].second) << n << " bodies, trial " << trial;
        ASSERT_NEAR(found.distance[k], all[k].first, 1e-14 * all[k].first);
      }
    }
  }
}

}  // namespace
}  // namespace tucana::test
