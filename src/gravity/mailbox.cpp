#include "gravity/mailbox.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/stopwatch.hpp"

namespace tucana {
namespace {

/// Marks a word that has not yet arrived. It is a NaN that no arithmetic gives; as an ID, or as half of a
/// double, it only makes the wait longer.
constexpr std::uint32_t awaited = 0xffa5'7463;

/// A buffer whose mapping is the very memory that kernels use; null if the driver offers none.
cl::Buffer buffer_on_host(const Context& context, const KernelShape& shape, std::size_t bytes) {
  if (!shape.resident) return {};
  if (!shape.nvidia) return {context.context, CL_MEM_ALLOC_HOST_PTR, bytes};
  // The extension cl_nv_create_buffer.
  using CreateBuffer = cl_mem (*)(cl_context, cl_mem_flags, cl_bitfield, std::size_t, void*, cl_int*);
  constexpr cl_bitfield location_host = 1;
  const auto create = reinterpret_cast<CreateBuffer>(clGetExtensionFunctionAddressForPlatform(
      context.device.getInfo<CL_DEVICE_PLATFORM>(), "clCreateBufferNV"));
  if (create == nullptr) return {};
  return cl::Buffer(create(context.context(), CL_MEM_READ_WRITE, location_host, bytes, nullptr, nullptr));
}

}  // namespace

Mailbox::Mailbox(Device& device, const KernelShape& shape, const std::string& name, std::size_t direct_bytes)
    : context_(device.context()),
      polls_(!device.info().is_cpu()),
      staged_(device, name, 0, HostMemory::pinned) {
  direct_buffer_ = context_.obtain(context_.mailbox_pool, direct_bytes, [&](std::size_t bytes) {
    auto mapped = std::make_shared<MappedBuffer>(MappedBuffer{buffer_on_host(context_, shape, bytes)});
    if (mapped->buffer() != nullptr)
      mapped->memory = context_.map(mapped->buffer, 0, bytes, CL_MAP_READ | CL_MAP_WRITE, name);
    return mapped;
  });
  if (direct_buffer_->memory)
    direct_ = {reinterpret_cast<Word*>(direct_buffer_->memory.get()), direct_bytes / sizeof(Word)};
}

Mailbox::~Mailbox() {
  direct_buffer_.reset();
  context_.queue.finish();
}

void Mailbox::set_size(std::size_t bytes) {
  const std::size_t count = bytes / sizeof(Word);
  if (count > direct_.size() && count > staged_.size()) staged_.resize(count + count / 4);
  count_ = count;
}

Mailbox::Word* Mailbox::host_side() { return is_direct() ? direct_.data() : staged_.host().data(); }

void Mailbox::send() {
  if (!is_direct()) staged_.upload({0, count_}, Transfer::asynchronous);
}

void Mailbox::expect(std::size_t bytes) {
  set_size(bytes);
  earlier_transfers_ = context_.begun_transfers;
  if (is_direct() && polls_) std::ranges::fill(direct_.first(count_), awaited);
}

void Mailbox::request() {
  if (!is_direct()) staged_.download({0, count_}, Transfer::asynchronous);
  context_.flush();
}

/// Whether all numbers arrived in time. After a millisecond the driver's slower wait costs little, and it
/// reports a kernel that failed. But that wait shuts all other threads out of the driver, so on a shared
/// device it is a last resort.
bool Mailbox::poll() const {
  const bool is_shared = context_.sharers > 1;
  const Stopwatch waiting;
  for (Word& word : direct_.first(count_)) {
    while (std::atomic_ref(word).load(std::memory_order_acquire) == awaited) {
      if (waiting.seconds() > (is_shared ? 10 : 1e-3)) return false;
      if (is_shared) std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  }
  return true;
}

void Mailbox::wait() {
  if (!is_direct() || !polls_ || !poll()) return context_.finish();
  context_.ended_transfers = std::max(context_.ended_transfers, earlier_transfers_);
}

}  // namespace tucana
