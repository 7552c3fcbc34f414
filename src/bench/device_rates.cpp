#include "bench/device_rates.hpp"

#include <algorithm>
#include <bit>
#include <random>

#include "bench/repeat.hpp"
#include "core/errors.hpp"
#include "gravity/direct_sum.hpp"

namespace tucana::bench {
namespace {

std::vector<shared::Body> bodies_in_a_cube(std::size_t n) {
  std::mt19937_64 engine(n);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<shared::Body> bodies(n, {.mass = 1 / static_cast<double>(n)});
  for (shared::Body& body : bodies) {
    for (double* vector : {body.x, body.v, body.a})
      std::generate_n(vector, 3, [&] { return uniform(engine); });
  }
  return bodies;
}

}  // namespace

std::size_t usual_kernel_size(const Device& device) {
  constexpr std::size_t on_a_gpu = 131'072;
  if (!device.info().is_cpu()) return on_a_gpu;
  const double pairs = 0.15 / KernelShape(device, {}).seconds_per_pair();
  return std::min(on_a_gpu, std::bit_floor(static_cast<std::size_t>(std::sqrt(pairs))));
}

KernelRate kernel_rate(Device& device, int order, Precision precision, std::size_t n) {
  DirectSum sum(device, {.order = order, .precision = precision});
  sum.load(bodies_in_a_cube(n));
  std::size_t targets = std::min<std::size_t>(n, 2048);
  const auto pass = [&] {
    sum.enqueue(targets, 0);
    device.context().finish();
  };
  constexpr double long_enough = 0.15;
  pass();
  while (targets < n && seconds_of(pass) < long_enough) targets = std::min(2 * targets, n);
  return {targets, static_cast<double>(targets) * static_cast<double>(n) / typical_seconds(pass)};
}

TransferRates transfer_rates(Device& device, bool pinned) {
  Mirror<char> block(device, "block", transfer_bytes, pinned ? HostMemory::pinned : HostMemory::pageable);
  std::ranges::fill(block.host(), 1);  // pages that were never written are all one page
  const auto upload = [&] {
    block.upload();
    device.context().finish();
  };
  return {transfer_bytes / typical_seconds(upload),
          transfer_bytes / typical_seconds([&] { block.download(); })};
}

Latency launch_latency(Device& device) {
  Kernel<Mirror<int>> count_launch(Program(device, "platform/count_launch.cl", {}), "count_launch");
  Mirror<int> launches(device, "launches", 1, HostMemory::pinned);
  constexpr int many = 500;
  const auto launch_then_read = [&](int times) {
    for (int i = 0; i < times; ++i) count_launch({1, 1}, launches);
    launches.download();
  };
  return {typical_seconds([&] { launch_then_read(many); }) / many,
          typical_seconds([&] { launch_then_read(1); })};
}

BuildTime build_time(Device& device) {
  const std::string file = "force/direct_sum.cl";
  // Drivers have caches of their own, which only a source that they have never seen gets past.
  const std::string source =
      program_source(file, KernelShape(device, {}).defines(), device.options().kernel_dir) +
      fmt::format("constant uint unique = {}u;\n", std::random_device()());
  std::vector<Binary> binaries;
  const auto compile = [&] {
    binaries = from_source(device.context(), file, source).getInfo<CL_PROGRAM_BINARIES>();
  };
  const auto load = [&] {
    if (binaries.empty() || from_binary(device.context(), binaries.front())() == nullptr) {
      throw Error("{} does not take back the programs that it compiled", device.info().name);
    }
  };
  return {seconds_of(compile), seconds_of(load)};
}

}  // namespace tucana::bench
