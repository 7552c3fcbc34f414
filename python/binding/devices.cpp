#include "devices.hpp"

#include <unistd.h>

#include <atomic>
#include <map>
#include <mutex>
#include <utility>

#include "core/errors.hpp"
#include "gravity/self_test.hpp"

namespace tucana::python {
namespace {

std::mutex mutex;
std::vector<std::string> messages;
std::atomic<pid_t> opener = 0;

}  // namespace

void tell(const std::string& message) {
  const std::scoped_lock lock(mutex);
  messages.push_back(message);
}

std::vector<std::string> take_messages() {
  const std::scoped_lock lock(mutex);
  return std::exchange(messages, {});
}

bool is_forked_child() { return opener != 0 && opener != getpid(); }

void refuse_forked_child() {
  if (!is_forked_child()) return;
  throw Error(
      "this process was forked after tucana had opened a device, which does not survive that. Start workers "
      "with multiprocessing.get_context(\"spawn\")");
}

void note_use_of_devices() {
  refuse_forked_child();
  opener = getpid();
}

std::shared_ptr<Device> open_device(const std::string& selector) {
  note_use_of_devices();
  // They are never closed, since at exit the driver may be gone before them.
  static auto* const devices = new std::map<std::string, std::shared_ptr<Device>>;
  std::shared_ptr<Device>& device = (*devices)[selector];
  if (!device) device = std::make_shared<Device>(with_tested_device({.selector = selector, .notify = tell}));
  return device;
}

}  // namespace tucana::python
