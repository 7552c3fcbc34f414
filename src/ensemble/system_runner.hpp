#pragma once

#include <atomic>

#include "core/stopwatch.hpp"
#include "device/device.hpp"
#include "ensemble/dealer.hpp"
#include "ensemble/small_system.hpp"

namespace tucana {

/// The members of an ensemble of small systems. Any threads may call the functions at once.
struct SmallSystems {
  const SystemSettings& settings;
  std::function<StarTable(std::uint64_t member)> stars;
  std::function<Report(std::uint64_t member, SystemEnd end)> report;
};

/// Runs small systems on the threads of a dealer. With a device, each thread has a pool of them. In a round,
/// the device takes a stint of most of the pool, while the thread takes stints of the oldest systems, as it
/// is far faster for each one. Both get the same bits, so no result depends on who took which stint.
class SystemRunner {
 public:
  /// A device that the `options` name is opened at once, and "cpu" means none. If they name nothing, a GPU
  /// joins in once the job has proved large. The ranks of a machine take like devices by their `turn`.
  /// `before_driver` is called, on any thread, before the first call to OpenCL.
  SystemRunner(
      SmallSystems systems, DeviceOptions options, int turn = 0, std::function<void()> before_driver = [] {});

  /// This is the `work` of Members.
  void work(const Desk& desk);
  std::uint64_t stints_on_device() const { return stints_on_device_; }

 private:
  void open_device();
  void look_for_gpu();

  SmallSystems systems_;
  DeviceOptions options_;
  int turn_;
  std::function<void()> before_driver_;
  Stopwatch clock_;
  std::atomic<bool> may_look_for_gpu_;
  std::optional<Device> device_;
  std::atomic<bool> has_device_ = false;  ///< whether `device_` is ready for all threads
  std::atomic<std::uint64_t> stints_on_device_ = 0;
};

}  // namespace tucana
