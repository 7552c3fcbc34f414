#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.hpp"

namespace tucana::python {

/// Keeps a message until `take_messages`. Any thread may call it.
void tell(const std::string& message);
std::vector<std::string> take_messages();

/// Whether this process was forked after its parent had opened a device. The driver's threads are gone
/// then, so any call to it would hang.
bool is_forked_child();
/// Throws Error in such a process.
void refuse_forked_child();
/// The same, for code that is about to open devices of its own.
void note_use_of_devices();

/// Returns the one open device for `selector`, so that its kernels are loaded once.
std::shared_ptr<Device> open_device(const std::string& selector);

}  // namespace tucana::python
