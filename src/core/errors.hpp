#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace tucana {

/// The work failed. The message is written for the user: it names the cause and the place.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// An option or an input file is wrong.
class InputError : public Error {
 public:
  using Error::Error;
};

}  // namespace tucana
