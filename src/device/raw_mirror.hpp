#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "device/context.hpp"

namespace tucana {

/// Elements `first` to `first + count`.
struct Slice {
  std::size_t first = 0, count = 0;
};

enum class Transfer { blocking, asynchronous };

/// Pinned memory is slow to get and fast to transfer.
enum class HostMemory { pageable, pinned };

/// The untyped part of Mirror.
class RawMirror {
 public:
  RawMirror(const RawMirror&) = delete;
  RawMirror& operator=(const RawMirror&) = delete;

  std::size_t size() const { return size_; }
  Slice all() const { return {0, size_}; }
  const cl::Buffer& buffer() const { return *buffer_; }

  /// Keeps the contents of both sides; new elements are zero. Nothing changes if it throws.
  void resize(std::size_t size);

  /// Host to device. An asynchronous transfer is waited for when the host side is next used.
  void upload(Slice slice, Transfer transfer = Transfer::blocking);
  void upload(Transfer transfer = Transfer::blocking) { upload(all(), transfer); }
  /// Device to host.
  void download(Slice slice, Transfer transfer = Transfer::blocking);
  void download(Transfer transfer = Transfer::blocking) { download(all(), transfer); }
  /// Fills the device side with zeros.
  void zero();

  /// On the device: `slice` of `source`, whose elements are of the same type, lands at element `first`.
  void copy_bytes(const RawMirror& source, Slice slice, std::size_t first);

  /// Memory, and how to let go of it.
  using Bytes = std::shared_ptr<std::byte>;

  /// A slice in the host's memory: the device's own where the two share it, else the host side, which is
  /// pinned if it is first used for this.
  struct Window {
    Slice slice;
    std::span<std::byte> bytes;
    Bytes mapping;
  };
  /// No kernel may write to the buffer while the window lives, if the memory is shared.
  Window open_to_read(Slice slice);
  /// No kernel may use the buffer until the window is filled and committed.
  Window open_to_write(Slice slice);
  void commit(Window window);

 protected:
  RawMirror(Device& device, std::string name, std::size_t element_size, std::size_t size, HostMemory memory);
  ~RawMirror();

  std::byte* host_bytes();
  Bytes map_bytes(Slice slice);
  void write_bytes(Slice slice, const void* from, Transfer transfer);
  void read_bytes(Slice slice, void* to, Transfer transfer);
  void check_slice(Slice slice) const;

 private:
  std::size_t bytes(std::size_t count) const { return count * element_size_; }
  bool is_host_in_use() const { return last_transfer_ > context_.ended_transfers; }
  cl::Buffer allocate(std::size_t byte_count, cl_mem_flags flags) const;
  Bytes allocate_host(std::size_t size) const;
  Bytes map(Slice slice, cl_map_flags access = CL_MAP_READ | CL_MAP_WRITE) const;
  Window open(Slice slice, cl_map_flags access);
  /// Makes the host side if there is none yet, and does not wait.
  std::byte* host_address();

  Context& context_;
  std::string label_;
  std::size_t element_size_;
  HostMemory memory_;
  std::size_t size_ = 0;
  std::shared_ptr<cl::Buffer> buffer_;
  Bytes host_;
  std::uint64_t last_transfer_ = 0;  ///< the number of the last asynchronous one
};

}  // namespace tucana
