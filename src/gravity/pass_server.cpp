#include "gravity/pass_server.hpp"

#include <map>

#include "gravity/pass_share.hpp"
#include "gravity/sum_buffers.hpp"
#include "parallel/bytes.hpp"
#include "shared/search.h"

namespace tucana {
namespace {

class PassServer {
 public:
  PassServer(Device& device, Worker& follower) : device_(device), follower_(follower) {}

  void serve(const PassOrder& order) {
    const KernelShape shape(device_, order.sum, order.width);
    BatchKernel& kernel = kernels_.try_emplace(shape.defines(), device_, shape).first->second;
    if (order.job.pass.targets == 0) return;
    for (const auto& [mirror, slice] : order.inputs(buffers_, 0)) {
      make_room(*mirror, slice);
      RawMirror::Window window = mirror->open_to_write(slice);
      follower_.receive_broadcast(window.bytes);
      mirror->commit(std::move(window));
    }

    // Room for the largest share, so that no buffer moves while a reply is on its way.
    int most = 0;
    for (Pass batch = order.job.pass; batch.count > 0; batch = next_batch(batch, order.limits)) {
      most = std::max(most, order.share_of(batch).count);
    }
    for (const auto& [mirror, slice] : order.outputs(buffers_, 0, most)) make_room(*mirror, slice);
    sum_batches(order, kernel);
  }

 private:
  using Pass = shared::Pass;

  static void make_room(RawMirror& mirror, Slice slice) {
    if (slice.count > mirror.size()) mirror.resize(slice.count);
  }

  void sum_batches(const PassOrder& order, BatchKernel& kernel) {
    const auto start = [&](const Pass& batch) {
      if (batch.count == 0) return;
      found_counts_.zero();
      kernel.start(order.job_for(batch, 0), buffers_);
    };
    // Results that have left the device's memory can travel while it sums the next batch.
    const bool overlaps = device_.context().has_own_memory();
    start(order.job.pass);
    for (Pass batch = order.job.pass; batch.count > 0;) {
      std::vector<RawMirror::Window> windows;
      std::vector<std::span<const std::byte>> blocks;
      for (const auto& [mirror, slice] : order.outputs(buffers_, 0, order.share_of(batch).count)) {
        if (slice.count > 0) blocks.emplace_back(windows.emplace_back(mirror->open_to_read(slice)).bytes);
      }
      batch = next_batch(batch, order.limits);
      if (overlaps) start(batch);
      follower_.reply(blocks);
      windows.clear();
      if (!overlaps) start(batch);
    }
  }

  Device& device_;
  Worker& follower_;
  std::map<Defines, BatchKernel> kernels_;
  Mirror<shared::Piece> sources_{device_, "sources"};
  Mirror<int> targets_{device_, "targets"};
  Mirror<shared::SumScalar> partials_{device_, "partial sums"};
  Mirror<shared::Search> searches_{device_, "searches"};
  Mirror<int> found_counts_{device_, "neighbour counts"}, found_members_{device_, "neighbour lists"};
  PassBuffers buffers_{&sources_, &targets_, &partials_, &searches_, &found_counts_, &found_members_};
};

}  // namespace

void serve_passes(Device& device, Worker& follower) {
  PassServer server(device, follower);
  for (;;) server.serve(from_bytes<PassOrder>(follower.await_order()));
}

}  // namespace tucana
