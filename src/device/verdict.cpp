#include "device/verdict.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "device/binary_cache.hpp"

namespace tucana {
namespace {

/// The cache takes empty content for a miss, so a device that passed gets a word too.
constexpr std::string_view passed = "passed";

/// These variables change what the compiler makes of a kernel.
std::string key_of(const DeviceInfo& device) {
  std::string identity = fmt::format("{}\n{}\n{}\n{}\n{}", TUCANA_VERSION, device.platform, device.name,
                                     device.version, device.driver);
  for (const char* name : {"TUCANA_PORTABLE_KERNELS", "POCL_EXTRA_BUILD_FLAGS"}) {
    if (const char* value = std::getenv(name)) identity += fmt::format("\n{}={}", name, value);
  }
  return "test-" + fingerprint(identity);
}

std::string as_verdict(std::string_view outcome, const DeviceInfo& device) {
  if (outcome == passed) return "";
  return fmt::format(
      "it computes wrongly: {}. Try another version of its driver, or delete {} to test it again", outcome,
      (user_cache_folder() / "tucana" / key_of(device)).string());
}

}  // namespace

std::optional<std::string> stored_verdict(const DeviceInfo& device) {
  const Binary stored = BinaryCache().load(key_of(device));
  if (stored.empty()) return {};
  return as_verdict(std::string(stored.begin(), stored.end()), device);
}

std::string verdict(const DeviceInfo& device, const std::function<std::string()>& test) {
  if (auto stored = stored_verdict(device)) return *stored;
  const BinaryCache cache;
  const Descriptor reservation = cache.reserve(key_of(device));
  if (auto stored = stored_verdict(device)) return *stored;
  std::string outcome = test();
  if (outcome.empty()) outcome = passed;
  cache.store(key_of(device), Binary(outcome.begin(), outcome.end()));
  return as_verdict(outcome, device);
}

}  // namespace tucana
