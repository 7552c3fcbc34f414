// What the three C interfaces share: the device, the environment's settings, and the way out for errors.
// Unlike the rest of tucana's library code this prints, and may end the process, since most callers ignore a
// status.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <mutex>
#include <string>
#include <string_view>

#include "grape/card.hpp"
#include "grape/devices.hpp"

namespace tucana::grape {

/// The one T of the process. It is never destroyed, since an OpenCL driver may be gone by then.
template <class T>
T& only() {
  static T& object = *new T;
  return object;
}

/// The most targets of one call, as callers are told.
int pipelines();
int device_count();
/// Makes the requested devices those for open_card(); TUCANA_DEVICE overrules the request.
void select_devices(const DeviceRequest& request);
/// The same for a plain opener, which reads sapporo2.config.
void select_devices(int turn);
/// Attaches the card to the selected devices.
void open_card(Card& card);
/// The card, opened if the caller left that out.
Card& ready(Card& card);

/// The value of an environment variable; empty if it is not set.
std::string_view setting(const char* name);
/// A line on standard error.
void tell(std::string_view message) noexcept;

/// Runs the body of an exported function, alone. If that throws, says why and returns false.
template <class Body>
bool succeeds(const char* function, Body body) noexcept {
  try {
    const std::scoped_lock lock(only<std::mutex>());
    body();
    return true;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "tucana: error in %s: %s\n", function, error.what());
    return false;
  }
}

/// For a function that returns a status.
template <class Body>
int status_of(const char* function, Body body) noexcept {
  return succeeds(function, body) ? 0 : -1;
}

/// For a function that has no way to report a failure.
template <class Body>
void or_exit(const char* function, Body body) noexcept {
  if (!succeeds(function, body)) std::exit(EXIT_FAILURE);
}

}  // namespace tucana::grape
