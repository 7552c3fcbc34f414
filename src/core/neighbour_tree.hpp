#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "core/body.hpp"

namespace tucana {

/// The most bodies that one search can find.
inline constexpr std::size_t most_nearest = 40;

/// The `count` bodies nearest to a point, nearest first. Where there are too few, the rest are infinitely
/// far.
template <std::size_t count>
struct Nearest {
  std::array<std::uint32_t, count> index{};
  std::array<double, count> distance{};
};

/// A k-d tree over the positions of bodies. Threads may search it at the same time.
class NeighbourTree {
 public:
  explicit NeighbourTree(std::span<const Body> bodies);
  ~NeighbourTree();

  /// A body at `point` is among them.
  template <std::size_t count>
  Nearest<count> nearest(Vec3 point) const {
    static_assert(count <= most_nearest);
    Nearest<count> found;
    search(point, found.index, found.distance);
    return found;
  }

 private:
  void search(Vec3 point, std::span<std::uint32_t> index, std::span<double> distance) const;

  struct Index;
  std::unique_ptr<Index> index_;
};

}  // namespace tucana
