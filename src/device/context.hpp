#pragma once

#include <map>
#include <mutex>
#include <string>

#include "device/device.hpp"
#include "device/opencl.hpp"
#include "device/pool.hpp"
#include "device/profiler.hpp"

namespace tucana {

/// A buffer that stays mapped while it lives.
struct MappedBuffer {
  cl::Buffer buffer;
  std::shared_ptr<std::byte> memory;
};

/// The OpenCL objects behind a Device. All work goes through one in-order queue.
class Context {
 public:
  explicit Context(const DeviceOptions& device_options);
  Context(const Context& whole, int sharer_count);

  /// Waits until the queue is empty.
  void finish() {
    check(queue.finish(), "finish the work on", info.name);
    ended_transfers = begun_transfers;
    check_first_launches();
  }
  /// Throws if one of them has failed. A driver may finish building a kernel only when it is launched, and
  /// then report a failure through that launch's event alone.
  void check_first_launches();
  /// Makes sure that the device starts on the queue, which a driver may otherwise put off.
  void flush() const { check(queue.flush(), "start the work on", info.name); }
  /// Returns the memory of a slice of the buffer, which stays mapped while that is held. Errors name `label`.
  std::shared_ptr<std::byte> map(const cl::Buffer& buffer, std::size_t first_byte, std::size_t bytes,
                                 cl_map_flags access, const std::string& label);
  /// Returns `make(bytes)`, or on a shared device a block of the pool.
  template <class Block>
  std::shared_ptr<Block> obtain(Pool<Block>& pool, std::size_t bytes, const auto& make) const {
    return sharers > 1 ? pool.take(bytes, make) : make(bytes);
  }
  /// Apart from the host's. Portable kernels stand in for a graphics card in this too.
  bool has_own_memory() const { return !info.shares_host_memory || options.portable_kernels; }

  DeviceOptions options;
  DeviceInfo info;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  Profiler profiler;
  struct Programs {
    std::mutex mutex;
    std::map<std::string, cl::Program> by_key;
  };
  std::shared_ptr<Programs> programs = std::make_shared<Programs>();
  int sharers = 1;
  /// Only those who share a device use these.
  Pool<cl::Buffer> buffer_pool;
  Pool<std::byte> pinned_pool;
  Pool<MappedBuffer> mailbox_pool;
  /// Asynchronous transfers, and how many of them are known to be over.
  std::uint64_t begun_transfers = 0, ended_transfers = 0;
  std::multimap<std::string, cl::Event>
      first_launches;           ///< of kernels, by name, until they are seen to have run
  std::uint64_t allocated = 0;  ///< bytes in device buffers
};

}  // namespace tucana
