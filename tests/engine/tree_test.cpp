// The far force by way of the tree. The hard clusters of clusters_test.cpp take it too.

#include <algorithm>

#include "engine/harness.hpp"

namespace tucana::test {
namespace {

/// After the first forces.
std::vector<std::vector<int>> neighbour_lists(const Method& method, const StarTable& stars) {
  const auto engine = method.start(stars);
  advance_to(*engine, 1e-9);
  const State state = engine->save();
  const StateReader file(state);
  const auto members = file.get<std::vector<int>>("neighbours");
  std::vector<std::vector<int>> lists;
  auto next = members.begin();
  for (const int count : file.get<std::vector<int>>("far_force/neighbour_count")) {
    std::ranges::sort(lists.emplace_back(next, next + count));
    next += count;
  }
  return lists;
}

TEST(Tree, FindsTheNeighboursThatTheDirectSumFinds) {
  // For more stars, a GPU has room for longer lists without the tree.
  const StarTable stars =
      with_clump(model({.n = 4400, .imf = Imf::kroupa}), 500, 0.05, 0.3, {1, 0, 0}, {-6, 0, 0});
  const auto lists = neighbour_lists(method::tree6, stars), expected = neighbour_lists(method::split6, stars);
  ASSERT_EQ(lists.size(), stars.size());
  EXPECT_TRUE(lists == expected);
}

TEST(Tree, KeepsTheEnergyAndTheMomentumOfALargerCluster) {
  const StarTable stars = model({.n = 12'000});
  const Sample end = evolve(method::tree6, stars, 0.25), direct = evolve(method::split6, stars, 0.25);
  EXPECT_LT(energy_error(stars, end), 1e-6);
  Vec3 momentum;
  for (std::size_t i = 0; i < stars.size(); ++i)
    momentum += stars.mass[i] * (end.velocity[i] - stars.velocity[i]);
  EXPECT_LT(norm(momentum), 1e-6);
  EXPECT_FALSE(same_bits(end, direct)) << "the tree was not used";
}

TEST(Tree, HasTheSameBitsHoweverItIsWatchedAndRestored) {
  StarTable stars = model({.n = 3000, .imf = Imf::kroupa, .binary_fraction = 0.2});
  for (std::size_t i = 0; i < 100; ++i) stars.add(0, 1.1 * stars.position[i], stars.velocity[i]);
  auto engine = method::tree6.start(stars);
  for (const double time : {0.01, 0.0625, 0.1}) {
    advance_to(*engine, time);
    engine = method::tree6.resume(stars, engine->save());
  }
  EXPECT_TRUE(same_bits(advance_to(*engine, 0.125), evolve(method::tree6, stars, 0.125)));
}

}  // namespace
}  // namespace tucana::test
