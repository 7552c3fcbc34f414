#include "grape/library.hpp"

#include <map>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "device/choice.hpp"
#include "gravity/self_test.hpp"

namespace tucana::grape {
namespace {

/// Devices stay open, with their compiled kernels, since some callers close and open around every call.
struct Devices {
  std::vector<DeviceInfo> all;
  std::map<std::pair<int, long>, std::unique_ptr<Device>>
      opened;  ///< by index, and how often a list has it before
  std::vector<Device*> selected;

  std::span<const DeviceInfo> list() {
    if (all.empty()) all = list_devices();
    return all;
  }
};

std::vector<int> chosen_devices(std::span<const DeviceInfo> devices, const DeviceRequest& request) {
  if (const std::string_view list = setting("TUCANA_DEVICE"); !list.empty()) {
    const std::vector<std::string_view> selectors = split(list, ',');
    return choose_devices(devices, std::vector<std::string>(selectors.begin(), selectors.end()));
  }
  const std::vector<int> numbered = like_devices(devices, "");
  std::vector<int> indices = request.choose(static_cast<int>(numbered.size()));
  for (int& index : indices) index = numbered[index];
  return indices;
}

Precision chosen_precision() {
  const std::string_view wanted = setting("TUCANA_GRAPE_PRECISION");
  if (wanted.empty()) return Precision::double_single;
  for (const Precision precision :
       {Precision::double_precision, Precision::double_single, Precision::single}) {
    if (wanted == name(precision)) return precision;
  }
  throw InputError("TUCANA_GRAPE_PRECISION is '{}', but must be double, double-single or single", wanted);
}

int chosen_pipelines() {
  constexpr int most = 16384;  // the size of some callers' arrays
  const std::string_view text = setting("TUCANA_GRAPE_PIPES");
  if (text.empty()) return most;
  try {
    if (const std::uint64_t count = parse_count(text); count >= 1 && count <= most)
      return static_cast<int>(count);
  } catch (const InputError&) {
    // The message below names the variable.
  }
  throw InputError("TUCANA_GRAPE_PIPES is '{}', but must be a whole number from 1 to {}", text, most);
}

}  // namespace

int pipelines() {
  static const int count = chosen_pipelines();
  return count;
}

int device_count() { return static_cast<int>(like_devices(only<Devices>().list(), "").size()); }

void select_devices(const DeviceRequest& request) {
  Devices& devices = only<Devices>();
  const std::vector<int> indices = chosen_devices(devices.list(), request);
  std::vector<Device*> selected;
  for (auto index = indices.begin(); index != indices.end(); ++index) {
    std::unique_ptr<Device>& device = devices.opened[{*index, std::count(indices.begin(), index, *index)}];
    if (!device)
      device =
          std::make_unique<Device>(with_tested_device({.selector = std::to_string(*index), .notify = tell}));
    selected.push_back(device.get());
  }
  devices.selected = selected;
}

void select_devices(int turn) { select_devices(DeviceRequest::from_file("sapporo2.config", turn)); }

void open_card(Card& card) {
  // The snap has too wide a range for floats.
  card.attach(only<Devices>().selected, card.order() == 6 ? Precision::double_precision : chosen_precision());
}

Card& ready(Card& card) {
  if (card.is_attached()) return card;
  if (only<Devices>().selected.empty()) select_devices(0);
  open_card(card);
  return card;
}

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

void tell(std::string_view message) noexcept {
  std::fprintf(stderr, "tucana: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace tucana::grape
