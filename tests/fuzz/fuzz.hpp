#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <limits>
#include <string_view>

#include "core/errors.hpp"
#include "support/scratch.hpp"

/// Each fuzzer defines `try_input`. It may throw InputError; any other exception, a sanitizer's report, or
/// too much time or memory is a finding.
namespace tucana::fuzz {

/// The fuzzer's bytes as a supply of choices. Once they run out every choice is 0, which should be the sound
/// one.
class Choices {
 public:
  explicit Choices(std::string_view bytes) : rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view bytes(std::size_t count = std::string_view::npos) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <class T>
  T any() {
    T value{};
    const std::string_view taken = bytes(sizeof(T));
    if (!taken.empty()) std::memcpy(&value, taken.data(), taken.size());
    return value;
  }
  std::size_t below(std::size_t end) {
    return (end > 256 ? any<std::uint32_t>() : any<std::uint8_t>()) % end;
  }
  bool rarely() { return below(16) == 15; }
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }
  /// Mostly one that is at the edge of some range.
  double number() {
    using Limits = std::numeric_limits<double>;
    if (rarely()) return any<double>();
    return one_of<double>({1,
                           0,
                           -1,
                           2,
                           3,
                           0.5,
                           7,
                           64,
                           149,
                           150,
                           1e6,
                           0x1p31,
                           1e12,
                           0x1p63,
                           1e300,
                           1e-300,
                           Limits::max(),
                           Limits::denorm_min(),
                           Limits::infinity(),
                           Limits::quiet_NaN()});
  }

 private:
  std::string_view rest_;
};

inline const std::filesystem::path& scratch() {
  static const test::Scratch folder;
  return folder.path();
}

inline std::filesystem::path file_with(const char* name, std::string_view bytes) {
  std::ofstream(scratch() / name, std::ios::binary) << bytes;
  return scratch() / name;
}

/// For work on what was accepted, which must hold and may refuse nothing.
void require(const char* what, const auto& holds) {
  try {
    if (holds()) return;
  } catch (const InputError& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  fmt::print(stderr, "it is not true that {}\n", what);
  std::abort();
}

void try_input(Choices choices);

}  // namespace tucana::fuzz

/// Where libFuzzer comes in. Each fuzzer is one source file, so this is defined once.
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    tucana::fuzz::try_input(tucana::fuzz::Choices({data, size}));
  } catch (const tucana::InputError&) {
    // A refusal is a right answer.
  }
  return 0;
}
