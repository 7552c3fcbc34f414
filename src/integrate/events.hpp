#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace tucana {

/// Something that happened to two stars.
struct Event {
  enum class Kind { binary_formed, binary_exchanged, binary_broken };

  double time = 0;
  Kind kind = Kind::binary_formed;
  std::uint64_t id1 = 0, id2 = 0;
  double a = 0, e = 0;  ///< of the binary; if it broke, as it last was
  /// The stars that lost their partners to it, in an exchange.
  std::array<std::optional<std::uint64_t>, 2> former_partners;
};

constexpr std::string_view name(Event::Kind kind) {
  constexpr std::array names{"formation", "exchange", "break"};
  return names[static_cast<int>(kind)];
}

}  // namespace tucana
