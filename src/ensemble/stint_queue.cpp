#include "ensemble/stint_queue.hpp"

#include <cstring>

#include "core/random.hpp"
#include "parallel/bytes.hpp"

namespace tucana {
namespace {

constexpr std::size_t group_size = 64;

/// Among these are systems with a light star, which needs ballast, and with stars that come to touch.
StarTable trial_system(std::size_t number) {
  Random random = Random::of_stars(1, number, 0);
  StarTable stars;
  for (std::size_t k = 0; k < 3 + number % 2; ++k) {
    const Vec3 position = random.direction(), velocity = random.direction() / 2;
    stars.add(k == 0 && number % 3 == 0 ? 1e-6 : 0.5 + random.uniform(), position, velocity);
  }
  stars.radius.assign(stars.size(), 0.02);
  return stars;
}

}  // namespace

StintQueue::StintQueue(const Device& device, std::size_t capacity)
    : device_(device, 1),
      run_stints_(Program(device_, "ensemble/stints.cl", {{"MOST_CHAIN_STARS", most_stars}}), "run_stints"),
      slots_(device_, "stints", capacity, HostMemory::pinned) {}

bool StintQueue::can_take(SmallSystem& system) {
  if (system.result) return false;
  const shared::Chain& chain = system.chain().chain();
  return chain.links >= 2 && chain.links < most_stars && can_take(chain.relativity);
}

void StintQueue::add(SmallSystem& system) {
  if (systems_.size() == slots_.size()) throw Error("the queue of stints is full");
  Slot& slot = slots_.host()[systems_.size()];
  slot.stint = system.stint;
  std::memcpy(slot.chain.data(), &system.chain().chain(), chain_bytes);
  systems_.push_back(&system);
}

void StintQueue::start() {
  const std::size_t count = systems_.size();
  if (count == 0) return;
  slots_.upload({0, count}, Transfer::asynchronous);
  run_stints_({(count + group_size - 1) / group_size, group_size}, static_cast<int>(count), slots_);
  slots_.download({0, count}, Transfer::asynchronous);
  check(device_.context().queue.enqueueMarkerWithWaitList(nullptr, &done_), "watch", device_.info().name);
  device_.context().flush();
}

bool StintQueue::is_busy() const {
  return !systems_.empty() && done_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE;
}

void StintQueue::finish() {
  const Slot* slot = slots_.host().data();
  for (SmallSystem* system : systems_) {
    system->stint = slot->stint;
    std::memcpy(static_cast<void*>(&system->chain().chain()), slot->chain.data(), chain_bytes);
    system->look();
    ++slot;
  }
  systems_.clear();
}

void check_stints(const Device& device) {
  constexpr std::size_t count = 12, stints = 16;
  SystemSettings settings{.until = Quantity{100}, .tolerance = 1e-10};
  StarTable first = trial_system(0);
  settings.resolve(first, ignore_message);
  std::vector<std::unique_ptr<SmallSystem>> on_host, on_device;
  for (std::size_t k = 0; k < count; ++k) {
    on_host.push_back(SmallSystem::start(trial_system(k), settings));
    on_device.push_back(SmallSystem::start(trial_system(k), settings));
  }
  const auto state_of = [](SmallSystem& system) {
    if (system.result) return system.result->outcome;
    std::string bytes = to_bytes(system.stint);
    for (const Member& star : system.chain().stars()) bytes += to_bytes<Body>(star);
    return bytes;
  };
  StintQueue queue(device, count);
  for (std::size_t stint = 0; stint < stints; ++stint) {
    for (std::size_t k = 0; k < count; ++k) {
      if (!StintQueue::can_take(*on_host[k])) continue;
      on_host[k]->run_stint();
      queue.add(*on_device[k]);
    }
    queue.start();
    queue.finish();
    for (std::size_t k = 0; k < count; ++k) {
      if (state_of(*on_host[k]) != state_of(*on_device[k]))
        throw Error("{} moves small systems differently from the processor", device.info().name);
    }
  }
}

}  // namespace tucana
