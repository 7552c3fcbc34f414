#include "device/raw_mirror.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"

namespace tucana {
namespace {

double gibibytes(double bytes) { return bytes / (1 << 30); }

/// NVIDIA's driver loses its queue on a fill that goes past the first 2 GiB of a buffer. Its copies are
/// sound.
void fill_with_zeros(const cl::CommandQueue& queue, const cl::Buffer& buffer, std::size_t bytes,
                     const std::string& label) {
  const std::size_t filled = std::min(bytes, std::size_t{1} << 30);
  if (filled > 0) check(queue.enqueueFillBuffer(buffer, cl_uchar{0}, 0, filled), "zero", label);
  for (std::size_t first = filled; first < bytes; first += filled)
    check(queue.enqueueCopyBuffer(buffer, buffer, 0, first, std::min(filled, bytes - first)), "zero", label);
}

}  // namespace

RawMirror::RawMirror(Device& device, std::string name, std::size_t element_size, std::size_t size,
                     HostMemory memory)
    : context_(device.context()),
      label_("buffer \"" + std::move(name) + '"'),
      element_size_(element_size),
      memory_(memory) {
  resize(size);
}

RawMirror::~RawMirror() {
  if (is_host_in_use()) context_.queue.finish();
  context_.allocated -= bytes(size_);
}

void RawMirror::check_slice(Slice slice) const {
  if (slice.first > size_ || slice.count > size_ - slice.first) {
    throw Error("{} has {} elements, so {} from element {} go past its end", label_, size_, slice.count,
                slice.first);
  }
}

cl::Buffer RawMirror::allocate(std::size_t byte_count, cl_mem_flags flags) const {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(context_.context, flags, byte_count, nullptr, &status);
  check(status, "allocate", label_);
  return buffer;
}

RawMirror::Bytes RawMirror::map(Slice slice, cl_map_flags access) const {
  if (slice.count == 0) return {};
  return context_.map(*buffer_, bytes(slice.first), bytes(slice.count), access, label_);
}

RawMirror::Bytes RawMirror::allocate_host(std::size_t size) const {
  size = std::max<std::size_t>(size, 1);
  if (memory_ == HostMemory::pinned) {
    Bytes pinned = context_.obtain(context_.pinned_pool, bytes(size), [this](std::size_t count) {
      return context_.map(allocate(count, CL_MEM_ALLOC_HOST_PTR), 0, count, CL_MAP_READ | CL_MAP_WRITE,
                          label_);
    });
    std::memset(pinned.get(), 0, bytes(size));
    return pinned;
  }
  Bytes pageable(static_cast<std::byte*>(std::calloc(size, element_size_)), std::free);
  if (!pageable) throw Error("the host has no memory left for {}", label_);
  return pageable;
}

void RawMirror::resize(std::size_t size) {
  if (buffer_ && size == size_) return;
  const std::uint64_t room =
      std::min<std::uint64_t>(context_.info.largest_buffer, context_.info.memory - context_.allocated);
  if (size > room / element_size_) {
    throw Error("{} needs {:.3g} GiB, but {} has room for {:.3g} GiB", label_,
                gibibytes(static_cast<double>(size) * static_cast<double>(element_size_)), context_.info.name,
                gibibytes(static_cast<double>(room)));
  }
  const std::size_t kept = bytes(std::min(size, size_));
  // OpenCL has no empty buffers.
  const auto buffer =
      context_.obtain(context_.buffer_pool, bytes(std::max<std::size_t>(size, 1)), [this](std::size_t count) {
        return std::make_shared<cl::Buffer>(
            allocate(count, context_.info.shares_host_memory ? CL_MEM_ALLOC_HOST_PTR : 0));
      });
  fill_with_zeros(context_.queue, *buffer, bytes(size), label_);
  if (kept > 0) check(context_.queue.enqueueCopyBuffer(*buffer_, *buffer, 0, 0, kept), "resize", label_);
  if (host_) {
    Bytes host = allocate_host(size);
    std::memcpy(host.get(), host_bytes(), kept);
    host_ = std::move(host);
  }
  context_.allocated += bytes(size) - bytes(size_);
  buffer_ = buffer;
  size_ = size;
}

std::byte* RawMirror::host_address() {
  if (!host_) host_ = allocate_host(size_);
  return host_.get();
}

std::byte* RawMirror::host_bytes() {
  if (is_host_in_use()) context_.finish();
  return host_address();
}

RawMirror::Bytes RawMirror::map_bytes(Slice slice) {
  check_slice(slice);
  return map(slice);
}

RawMirror::Window RawMirror::open(Slice slice, cl_map_flags access) {
  check_slice(slice);
  if (!context_.has_own_memory()) {
    const Bytes mapping = map(slice, access);
    return {slice, {mapping.get(), bytes(slice.count)}, mapping};
  }
  if (!host_) memory_ = HostMemory::pinned;
  return {slice, {host_bytes() + bytes(slice.first), bytes(slice.count)}};
}

RawMirror::Window RawMirror::open_to_read(Slice slice) {
  Window window = open(slice, CL_MAP_READ);
  if (!window.mapping) download(slice);
  return window;
}

RawMirror::Window RawMirror::open_to_write(Slice slice) {
  return open(slice, CL_MAP_WRITE_INVALIDATE_REGION);
}

void RawMirror::commit(Window window) {
  if (!window.mapping) upload(window.slice);
  window.mapping.reset();
}

void RawMirror::upload(Slice slice, Transfer transfer) {
  check_slice(slice);
  write_bytes(slice, host_address() + bytes(slice.first), transfer);
}

void RawMirror::download(Slice slice, Transfer transfer) {
  check_slice(slice);
  read_bytes(slice, host_address() + bytes(slice.first), transfer);
}

void RawMirror::write_bytes(Slice slice, const void* from, Transfer transfer) {
  if (slice.count == 0) return;
  const bool blocking = transfer == Transfer::blocking;
  // A driver may stage a blocking write and return while earlier transfers are still under way.
  if (!blocking) last_transfer_ = ++context_.begun_transfers;
  cl::Event* event = context_.profiler.watch("host to device", static_cast<double>(bytes(slice.count)));
  check(context_.queue.enqueueWriteBuffer(*buffer_, blocking ? CL_TRUE : CL_FALSE, bytes(slice.first),
                                          bytes(slice.count), from, nullptr, event),
        "upload", label_);
}

void RawMirror::read_bytes(Slice slice, void* to, Transfer transfer) {
  if (slice.count == 0) return;
  const bool blocking = transfer == Transfer::blocking;
  if (!blocking) last_transfer_ = ++context_.begun_transfers;
  cl::Event* event = context_.profiler.watch("device to host", static_cast<double>(bytes(slice.count)));
  check(context_.queue.enqueueReadBuffer(*buffer_, blocking ? CL_TRUE : CL_FALSE, bytes(slice.first),
                                         bytes(slice.count), to, nullptr, event),
        "download", label_);
  if (blocking) context_.ended_transfers = context_.begun_transfers;
  context_.check_first_launches();
}

void RawMirror::zero() { fill_with_zeros(context_.queue, *buffer_, bytes(size_), label_); }

void RawMirror::copy_bytes(const RawMirror& source, Slice slice, std::size_t first) {
  source.check_slice(slice);
  check_slice({first, slice.count});
  if (slice.count == 0) return;
  cl::Event* event = context_.profiler.watch("device to device", static_cast<double>(bytes(slice.count)));
  check(context_.queue.enqueueCopyBuffer(*source.buffer_, *buffer_, bytes(slice.first), bytes(first),
                                         bytes(slice.count), nullptr, event),
        "copy into", label_);
}

}  // namespace tucana
