#pragma once

#include <functional>
#include <string>

namespace tucana {

/// Carries a one-line message to the user, since the library never prints.
using Notify = std::function<void(const std::string&)>;

inline void ignore_message(const std::string& /*message*/) {}

}  // namespace tucana
