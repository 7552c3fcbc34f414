#include "gravity/pass_share.hpp"

namespace tucana {

std::vector<Stretch> PassOrder::inputs(const PassBuffers& buffers, int list) const {
  const Slice targets{static_cast<std::size_t>(list), static_cast<std::size_t>(job.pass.targets)};
  std::vector<Stretch> all{{buffers.sources, {0, source_bytes}}, {buffers.targets, targets}};
  if (sum.neighbours) all.push_back({buffers.searches, targets});
  return all;
}

std::vector<Stretch> PassOrder::outputs(const PassBuffers& buffers, int first, int count) const {
  const auto times = [=](std::size_t each) { return Slice{first * each, count * each}; };
  std::vector<Stretch> all{{buffers.partials, times(sum.scalar_bytes() * sum.terms() * job.pass.chunks)}};
  if (sum.neighbours) {
    all.push_back({buffers.found_counts, times(1)});
    all.push_back({buffers.found_members, times(job.list_capacity)});
  }
  return all;
}

ShareKernel::ShareKernel(Device& device, const KernelShape& shape)
    : device_(device), shape_(shape), kernel_(Program(device, "share.cl", shape_.defines()), "sum_share") {}

void ShareKernel::start(const PassOrder& order, const shared::Pass& batch, const PassBuffers& buffers,
                        int list) {
  const Share share = order.share_of(batch);
  shared::ShareJob job = order.job;
  job.pass.first = list + batch.first + share.first;
  job.pass.count = share.count;
  job.pass.bundles = shared::divide_up(share.count, order.limits.bundle);
  const auto groups =
      static_cast<std::size_t>(shared::divide_up(job.pass.bundles * batch.chunks, shape_.teams()));
  kernel_(Grid{groups, static_cast<std::size_t>(shape_.group_size)}, job, buffers);
  kernel_.count_interactions(static_cast<double>(share.count) * batch.tiles * shape_.tile);
  device_.context().flush();
}

}  // namespace tucana
