// What rank 0 and its partners both need of a shared pass.
#pragma once

#include <vector>

#include "device/kernel.hpp"
#include "gravity/kernel_shape.hpp"
#include "parallel/shares.hpp"
#include "share.h"

namespace tucana {

/// The buffers of a Batch in all_pairs.cl. The last three are needed only with neighbours.
struct PassBuffers {
  RawMirror *sources, *targets, *partials;
  RawMirror *searches = nullptr, *found_counts = nullptr, *found_members = nullptr;

  /// In the order of the kernel's parameters.
  void for_each(const auto& visit) const {
    struct Argument {
      cl_mem buffer;
    };
    for (const RawMirror* mirror : {sources, targets, partials, searches, found_counts, found_members}) {
      visit(Argument{mirror == nullptr ? nullptr : mirror->buffer()()});
    }
  }
};

/// A stretch of one of those buffers. A list of them leaves out what the pass does not use.
struct Stretch {
  RawMirror* mirror;
  Slice slice;
};

/// All that a device must know to sum its share of every batch of a pass.
struct PassOrder {
  PairSum sum;
  PassWidth width;
  shared::PassLimits limits;
  shared::ShareJob
      job;  ///< with the first batch of the whole pass; with no targets, it only builds the kernel
  std::size_t source_bytes;
  Portion of_first_batch, of_later_batches;

  Share share_of(const shared::Pass& batch) const {
    return {batch.first == 0 ? of_first_batch : of_later_batches, batch.count};
  }
  /// What the whole pass reads, if its list of targets begins at `list`.
  std::vector<Stretch> inputs(const PassBuffers& buffers, int list) const;
  /// What these targets of a batch write.
  std::vector<Stretch> outputs(const PassBuffers& buffers, int first, int count) const;
};

class ShareKernel {
 public:
  ShareKernel(Device& device, const KernelShape& shape);

  /// Starts on the order's share of a batch. The results go to the start of the buffers.
  void start(const PassOrder& order, const shared::Pass& batch, const PassBuffers& buffers, int list);

 private:
  Device& device_;
  KernelShape shape_;
  Kernel<shared::ShareJob, PassBuffers> kernel_;
};

}  // namespace tucana
