#include "ensemble/system_runner.hpp"

#include "core/text.hpp"
#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "ensemble/stint_queue.hpp"

namespace tucana {
namespace {

/// A thread with a device draws more members while it has fewer than this.
constexpr std::size_t full_pool = 1024;
/// The oldest so many of a pool stay on the host, which takes a stint of each in about the time of a launch.
constexpr std::size_t kept_on_host = 32;
/// A chain that the device cannot take gets so many stints in a round, since a pair seldom coasts for longer.
constexpr int stints_in_passing = 8;
/// It takes about so long to open a GPU, so a shorter job is done without.
constexpr double seconds_before_gpu = 0.5;

struct Running {
  std::uint64_t member;
  std::unique_ptr<SmallSystem> system;
};

/// Takes stints on the host until a system ends or `goes_on` says no, and then those of the next.
void run_on_host(std::span<const Running> pool, const auto& goes_on) {
  for (const Running& running : pool) {
    while (!running.system->result) {
      running.system->run_stint();
      if (!goes_on()) return;
    }
  }
}

/// Returns how many stints the device took.
std::uint64_t run_round(std::span<const Running> pool, StintQueue& queue) {
  std::uint64_t sent = 0;
  for (const Running& running : pool.subspan(kept_on_host)) {
    SmallSystem& system = *running.system;
    for (int stint = 0; stint < stints_in_passing && !system.result && !StintQueue::can_take(system); ++stint)
      system.run_stint();
    if (!StintQueue::can_take(system)) continue;
    queue.add(system);
    ++sent;
  }
  queue.start();
  run_on_host(pool.first(kept_on_host), [&] { return queue.is_busy(); });
  queue.finish();
  return sent;
}

}  // namespace

SystemRunner::SystemRunner(SmallSystems systems, DeviceOptions options, int turn,
                           std::function<void()> before_driver)
    : systems_(std::move(systems)),
      options_(std::move(options)),
      turn_(turn),
      before_driver_(std::move(before_driver)),
      may_look_for_gpu_(options_.selector.empty()) {
  if (lower_case(options_.selector) == "cpu") return;
  if (!StintQueue::can_take(systems_.settings.physics().relativity)) {
    if (!options_.selector.empty())
      options_.notify("note: with --pn, small systems run on the processor's cores alone");
    return;
  }
  ask_for_most_queues();
  if (!options_.selector.empty()) open_device();
}

void SystemRunner::open_device() {
  before_driver_();
  options_.selector =
      std::to_string(choose_device_in_turn(list_devices(), std::array{options_.selector}, turn_));
  check_stints(device_.emplace(options_));
  has_device_ = true;
}

/// The job goes on without a GPU if there is none, or if it fails.
void SystemRunner::look_for_gpu() {
  options_.selector = "gpu";
  try {
    open_device();
  } catch (const Error& error) {
    if (device_) options_.notify(fmt::format("warning: the GPU is left out: {}", error.what()));
  }
}

void SystemRunner::work(const Desk& desk) {
  std::optional<StintQueue> queue;
  std::vector<Running> pool;  // the oldest first
  bool could_use_device = false;
  while (!desk.stop.stop_requested()) {
    if (could_use_device && clock_.seconds() > seconds_before_gpu && may_look_for_gpu_.exchange(false))
      look_for_gpu();
    const bool has_device = has_device_;

    if (pool.size() < (has_device ? full_pool : 1)) {
      const std::optional<MemberBatch> batch = desk.draw(pool.empty());
      if (!batch && pool.empty()) return;
      const auto [first, end] = batch.value_or(MemberBatch());
      for (std::uint64_t member = first; member < end; ++member)
        pool.push_back({member, SmallSystem::start(systems_.stars(member), systems_.settings)});
      // A full batch shows that many members are left.
      could_use_device = end - first == MemberBatch::largest && StintQueue::can_take(*pool.back().system);
    }

    if (has_device && pool.size() > kept_on_host) {
      if (!queue) queue.emplace(*device_, full_pool + MemberBatch::largest);
      stints_on_device_ += run_round(pool, *queue);
    } else {
      // A thread with a device soon looks for more members.
      std::size_t stints = 0;
      run_on_host(pool, [&] { return has_device ? ++stints < kept_on_host : !desk.stop.stop_requested(); });
    }

    NumberedReports reports;
    std::erase_if(pool, [&](const Running& running) {
      std::optional<SystemEnd>& result = running.system->result;
      if (result) reports.emplace_back(running.member, systems_.report(running.member, std::move(*result)));
      return result.has_value();
    });
    if (!reports.empty()) desk.hand_in(std::move(reports));
  }
}

}  // namespace tucana
