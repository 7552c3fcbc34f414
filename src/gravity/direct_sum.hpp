#pragma once

#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "gravity/shared_pass.hpp"
#include "gravity/sum_buffers.hpp"
#include "gravity/tree.hpp"

namespace tucana {

/// Terms that the order of the sum does not have are zero.
struct Gravity {
  Vec3 acceleration, jerk, snap;
  double potential = 0;
};

/// All pairs, on the host's demand. Single precision wants lengths and masses of order 1.
class DirectSum {
 public:
  DirectSum(Device& device, PairSum sum);

  /// Only the first `sources` of the bodies may have mass.
  void load(std::span<const shared::Body> bodies, std::size_t sources = SIZE_MAX);
  /// Enqueues the sum over all bodies for the first `targets` of them.
  void enqueue(std::size_t targets, double softening);
  /// The same by way of a tree, which takes the number of sources from load().
  void enqueue_by_tree(std::size_t targets, double softening, Tree::Setting setting);
  /// Waits for the last sum.
  std::vector<Gravity> results();
  /// The same as plain numbers, target by target. Those of a sum of order 0 are its potentials.
  std::vector<double> terms();

 private:
  void list_bodies();
  void add_partials(const shared::Pass& batch);

  Device& device_;
  KernelShape shape_;
  BatchKernel sum_pairs_;
  Kernel<shared::Load, Mirror<shared::Body>, Mirror<shared::Piece>> load_sources_;
  Kernel<shared::Pass, Mirror<int>, Mirror<shared::SumScalar>, Mirror<double>> add_partials_;
  Mirror<shared::Body> bodies_;
  Mirror<shared::Piece> sources_;
  Mirror<int> targets_;
  Mirror<shared::SumScalar> partials_;
  Mirror<double> totals_;
  PassBuffers buffers_{&sources_, &targets_, &partials_};
  SharedPass shared_;
  std::optional<Tree> tree_;
  shared::PassLimits limits_{};
  std::size_t source_count_ = 0;
  std::size_t summed_targets_ = 0;
};

}  // namespace tucana
