#pragma once

#include "device/kernel.hpp"
#include "gravity/kernel_shape.hpp"
#include "shared/direct_sum.h"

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

/// The inner loop over one batch of a pass, launched by the host.
class BatchKernel {
 public:
  BatchKernel(Device& device, const KernelShape& shape)
      : program(device, "force/direct_sum.cl", shape.defines()),
        shape_(shape),
        kernel_(program, "sum_pairs") {}

  /// The results go to the start of the buffers.
  void start(const shared::BatchJob& job, const PassBuffers& buffers) {
    const shared::Pass& batch = job.pass;
    kernel_(shape_.grid(static_cast<std::size_t>(batch.bundles) * batch.chunks * shape_.warp_size), job,
            buffers);
    kernel_.count_interactions(static_cast<double>(batch.count) * batch.tiles * shape_.tile);
    program.context.flush();
  }

  const Program program;

 private:
  KernelShape shape_;
  Kernel<shared::BatchJob, PassBuffers> kernel_;
};

}  // namespace tucana
