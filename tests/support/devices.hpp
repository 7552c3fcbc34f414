#pragma once

#include "device/device.hpp"

namespace tucana::test {

enum class Layout { native, portable };

/// The default device, which all tests of a program share so that each kernel is built once. It is never
/// closed, since at exit the driver may be gone before it.
inline Device& shared_device(Layout layout = Layout::native) {
  if (layout == Layout::portable) {
    static auto* const portable = new Device({.portable_kernels = true});
    return *portable;
  }
  static auto* const native = new Device();
  return *native;
}

}  // namespace tucana::test
