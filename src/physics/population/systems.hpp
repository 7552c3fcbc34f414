#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analysis/multiples.hpp"

namespace tucana::population {

/// The stars of a table, sorted into single stars, pairs and hierarchies whose orbits are fast beside any
/// wind. A slow loss of mass widens such orbits and keeps their shapes. Wider orbits are left to the
/// dynamics.
class Systems {
 public:
  /// A star, whose index is its row, or a pair of two nodes.
  struct Node {
    Body body;
    std::optional<std::array<std::size_t, 2>> parts;
    std::optional<std::size_t> parent;
    std::vector<std::size_t> satellites;  ///< the rows of the planets and tracers that circle it
  };

  /// An orbit that feels the `softening` is no Kepler orbit, and is left to the dynamics too.
  Systems(const StarTable& stars, double softening);

  const Node& operator[](std::size_t index) const { return nodes_[index]; }
  /// The nodes that are neither parts nor satellites of others.
  const std::vector<std::size_t>& roots() const { return roots_; }

 private:
  void find_pairs(const StarTable& stars, const std::vector<bool>& is_satellite);
  void find_hosts(const StarTable& stars, std::vector<bool>& is_satellite);

  bool is_fast(const Pair& orbit, const Units& units) const;

  double softening_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> roots_;
};

}  // namespace tucana::population
