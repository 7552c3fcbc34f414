#include "device/device.hpp"

#include <cstdlib>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "device/choice.hpp"
#include "device/context.hpp"
#include "device/discovery.hpp"
#include "device/program_source.hpp"

namespace tucana {

Context::Context(const DeviceOptions& device_options) : options(device_options), profiler(options.timing) {
  if (!options.kernel_dir.empty()) {
    const std::vector<std::string> replaced = replaced_sources(options.kernel_dir);
    options.notify(fmt::format(
        "kernel sources replaced from {}: {}", options.kernel_dir.string(),
        replaced.empty() ? "none, since no file there has the name of one" : join(replaced, " ")));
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

Context::Context(const Context& whole, int sharer_count)
    : options(whole.options),
      info(whole.info),
      device(whole.device),
      context(whole.context),
      profiler(false),
      programs(whole.programs),
      sharers(sharer_count) {
  cl_int status = CL_SUCCESS;
  queue = cl::CommandQueue(context, device, 0, &status);
  check(status, "make a queue on", info.name);
}

std::shared_ptr<std::byte> Context::map(const cl::Buffer& buffer, std::size_t first_byte, std::size_t bytes,
                                        cl_map_flags access, const std::string& label) {
  cl_int status = CL_SUCCESS;
  void* address =
      queue.enqueueMapBuffer(buffer, CL_TRUE, access, first_byte, bytes, nullptr, nullptr, &status);
  check(status, "map", label);
  std::shared_ptr<std::byte> mapping(
      static_cast<std::byte*>(address),
      [own_queue = queue, buffer](std::byte* mapped) { own_queue.enqueueUnmapMemObject(buffer, mapped); });
  check_first_launches();
  return mapping;
}

void Context::check_first_launches() {
  std::erase_if(first_launches, [&](const auto& launch) {
    const cl_int status = launch.second.template getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (status >= 0) return status == CL_COMPLETE;
    throw Error(
        "the driver of {} could not start the kernel {} (OpenCL error {}){}", info.name, launch.first, status,
        info.platform == "Portable Computing Language"
            ? ". PoCL links each kernel at its first launch, and needs the program ld for that: install "
              "binutils, and have it on the PATH"
            : "");
  });
}

Device::Device(const DeviceOptions& options) : context_(std::make_unique<Context>(options)) {}

Device::Device(const Device& whole, int sharers)
    : context_(std::make_unique<Context>(*whole.context_, sharers)) {}

Device::~Device() { context_->queue.finish(); }

const DeviceInfo& Device::info() const { return context_->info; }

const DeviceOptions& Device::options() const { return context_->options; }

int Device::own_compute_units() const {
  return std::max(1, static_cast<int>(info().compute_units) / context_->sharers);
}

Timing Device::timing() {
  context_->finish();
  return context_->profiler.report();
}

}  // namespace tucana
