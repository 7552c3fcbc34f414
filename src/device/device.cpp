#include "device/device.hpp"

#include <cstdlib>

#include "core/errors.hpp"
#include "device/choice.hpp"
#include "device/context.hpp"
#include "device/discovery.hpp"
#include "device/embedded_kernels.hpp"

namespace tucana {

Context::Context(const DeviceOptions& device_options) : options(device_options), profiler(options.timing) {
  if (!options.kernel_dir.empty() && !std::filesystem::is_directory(options.kernel_dir)) {
    throw InputError("the kernel directory '{}' does not exist", options.kernel_dir.string());
  }
  if (!options.kernel_dir.empty()) {
    std::string replaced;
    for (const auto& [name, text] : embedded_kernels()) {
      if (std::filesystem::exists(options.kernel_dir / name)) replaced += ' ' + name;
    }
    options.notify(
        fmt::format("kernel sources replaced from {}:{}", options.kernel_dir.string(),
                    replaced.empty() ? " none, since no file there has the name of one" : replaced));
  }
  if (std::getenv("TUCANA_PORTABLE_KERNELS") != nullptr) options.portable_kernels = true;

  const std::vector<DeviceInfo> devices = list_devices();
  info = devices[choose_device(devices, options.selector)];
  device = find_devices()[info.index];
  options.notify(fmt::format("device: {} ({}, {})", info.name, info.type, info.platform));

  cl_int status = CL_SUCCESS;
  context = cl::Context(device, nullptr, nullptr, nullptr, &status);
  check(status, "open", info.name);
  queue = cl::CommandQueue(context, device, options.timing ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
  check(status, "make a queue on", info.name);
}

Device::Device(const DeviceOptions& options) : context_(std::make_unique<Context>(options)) {}

Device::~Device() { context_->queue.finish(); }

const DeviceInfo& Device::info() const { return context_->info; }

const DeviceOptions& Device::options() const { return context_->options; }

Timing Device::timing() {
  context_->finish();
  return context_->profiler.report();
}

}  // namespace tucana
