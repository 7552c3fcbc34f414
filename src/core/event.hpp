#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "core/body.hpp"

namespace tucana {

/// Something that happened to one or two stars.
struct Event {
  enum class Kind { binary_formed, binary_exchanged, binary_broken, merger, escape };

  double time = 0;
  Kind kind = Kind::binary_formed;
  std::uint64_t id1 = 0;  ///< in a merger, the heavier star, which stays
  std::optional<std::uint64_t> id2;
  double a = 0, e = 0;  ///< of the pair's orbit; if a binary broke, as it last was. A hyperbola has a < 0
  /// The stars that lost their partners to it, in an exchange.
  std::array<std::optional<std::uint64_t>, 2> former_partners;
  Body body;          ///< what a merger leaves, or what escapes
  double energy = 0;  ///< that a merger or an escape takes from the total
};

constexpr std::string_view name(Event::Kind kind) {
  constexpr std::array names{"formation", "exchange", "break", "merger", "escape"};
  return names[static_cast<int>(kind)];
}

}  // namespace tucana
