#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device/device.hpp"
#include "parallel/partners.hpp"
#include "parallel/worker.hpp"

namespace tucana {

/// An open device, which holds the work, and its partners, which sum shares of its large passes.
class DeviceTeam {
 public:
  /// Without `ranks`, the devices are those that choose_devices() picks, each partner with a thread of its
  /// own. With them, each rank has one device, and the others call join_team(). The selector of `options` is
  /// unused. A team without ranks that `prefers_cpu` goes by choose_cpu_by_default().
  DeviceTeam(std::span<const std::string> selectors, const DeviceOptions& options, Partners* ranks = nullptr,
             bool prefers_cpu = false);
  ~DeviceTeam();

  Device& device() { return *device_; }
  int size() const { return device_->partners == nullptr ? 1 : device_->partners->ranks(); }
  std::vector<Traffic> traffic() const;

 private:
  class Threads;

  std::unique_ptr<Threads> threads_;
  std::optional<Device> device_;
};

/// For Follower::serve: opens a device and works for rank 0. `turn` is as for choose_device_in_turn(). With
/// no `own_selectors` it uses those of rank 0.
[[noreturn]] void join_team(Worker& follower, int turn, std::span<const std::string> own_selectors);

}  // namespace tucana
