#include "gravity/device_team.hpp"

#include <map>
#include <thread>

#include "core/errors.hpp"
#include "device/choice.hpp"
#include "gravity/kernel_shape.hpp"
#include "gravity/pass_server.hpp"
#include "gravity/self_test.hpp"
#include "parallel/bytes.hpp"
#include "parallel/thread_messenger.hpp"

namespace tucana {
namespace {

/// What rank 0 tells the others before they open their devices.
struct Briefing {
  std::string encoded() const {
    std::vector<std::string> words{options.kernel_dir.string(), options.portable_kernels ? "portable" : ""};
    words.insert(words.end(), selectors.begin(), selectors.end());
    return pack_words(words);
  }
  static Briefing decoded(const std::string& bytes) {
    const std::vector<std::string> words = unpack_words(bytes);
    return {{.kernel_dir = words.at(0), .portable_kernels = !words.at(1).empty()},
            {words.begin() + 2, words.end()}};
  }

  DeviceOptions options;
  std::vector<std::string> selectors;
};

/// What they answer.
struct Introduction {
  static Introduction of(const Device& device) {
    const KernelShape shape(device, {.precision = Precision::double_single});
    return {device.info().name, shape.layout(), shape.pairs_per_second()};
  }
  std::string encoded() const { return pack_words({name, to_bytes(layout), to_bytes(speed)}); }
  static Introduction decoded(const std::string& bytes) {
    const std::vector<std::string> words = unpack_words(bytes);
    return {words.at(0), from_bytes<int>(words.at(1)), from_bytes<double>(words.at(2))};
  }

  std::string name;
  int layout;
  double speed;
};

/// Waits for the partners' devices, and gives them to `device`.
void meet(Device& device, Partners& partners) {
  const Introduction own = Introduction::of(device);
  const std::vector<std::string> answers = partners.answers();
  std::map<std::string, int> counts;
  partners.speeds = {own.speed};
  for (int rank = 1; rank < partners.ranks(); ++rank) {
    const Introduction other = Introduction::decoded(answers[rank]);
    if (other.layout != own.layout) {
      throw InputError(
          "{} cannot share work with {}. The devices must all be NVIDIA cards from Volta on, or all other "
          "GPUs, or all CPUs with vectors of one width",
          own.name, other.name);
    }
    partners.speeds.push_back(other.speed);
    counts[other.name] += 1;
  }
  device.partners = &partners;
  for (const auto& [name, count] : counts)
    device.options().notify(fmt::format("shared with: {} x {}", count, name));
  if (counts.size() > 1 || !counts.contains(own.name)) {
    device.options().notify("note: these devices are not alike, so a second run may differ in its last bits");
  }
}

}  // namespace

/// The partners within this process.
class DeviceTeam::Threads {
 public:
  explicit Threads(std::span<const int> devices)
      : messengers_(thread_messengers(static_cast<int>(devices.size()))), partners_(*messengers_.front()) {
    for (std::size_t rank = 1; rank < devices.size(); ++rank) {
      threads_.emplace_back([&messenger = *messengers_[rank], selector = std::to_string(devices[rank])] {
        Worker follower(messenger, "device " + selector, [] { return false; });
        follower.serve([&] { join_team(follower, 0, {&selector, 1}); });
      });
    }
  }
  Threads(const Threads&) = delete;
  ~Threads() { partners_.dismiss(); }

  Partners& partners() { return partners_; }

 private:
  std::vector<std::unique_ptr<Messenger>> messengers_;
  Partners partners_;
  std::vector<std::jthread> threads_;
};

DeviceTeam::DeviceTeam(std::span<const std::string> selectors, const DeviceOptions& options, Partners* ranks,
                       bool prefers_cpu) {
  const auto choose = [&](std::span<const DeviceInfo> devices) {
    if (ranks != nullptr) return std::vector{choose_device_in_turn(devices, selectors, 0)};
    return prefers_cpu ? choose_cpu_by_default(devices, selectors) : choose_devices(devices, selectors);
  };
  const std::vector<int> chosen = choose_tested_devices(choose, options.notify);
  DeviceOptions own = options;
  own.selector = std::to_string(chosen.front());
  device_.emplace(own);
  if (chosen.size() > 1) {
    threads_ = std::make_unique<Threads>(chosen);
    ranks = &threads_->partners();
  }
  if (ranks == nullptr) return;
  const Briefing briefing{options, {selectors.begin(), selectors.end()}};
  for (int rank = 1; rank < ranks->ranks(); ++rank) ranks->order(rank, briefing.encoded());
  meet(*device_, *ranks);
}

DeviceTeam::~DeviceTeam() = default;

std::vector<Traffic> DeviceTeam::traffic() const {
  return device_->partners == nullptr ? std::vector<Traffic>() : device_->partners->traffic();
}

void join_team(Worker& follower, int turn, std::span<const std::string> own_selectors) {
  Briefing briefing = Briefing::decoded(follower.await_order());
  const std::span<const std::string> selectors = own_selectors.empty() ? briefing.selectors : own_selectors;
  const auto choose = [&](std::span<const DeviceInfo> devices) {
    return std::vector{choose_device_in_turn(devices, selectors, turn)};
  };
  briefing.options.selector = std::to_string(choose_tested_devices(choose, ignore_message).front());
  Device device(briefing.options);
  follower.answer(Introduction::of(device).encoded());
  serve_passes(device, follower);
}

}  // namespace tucana
