#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/body.hpp"

namespace tucana {

/// Something that happened to a few stars.
struct Event {
  /// A new kind needs an enumerator here and a row in `event_kinds`.
  enum class Kind {
    binary_formed,
    binary_exchanged,
    binary_broken,
    merger,
    escape,
    encounter,
    supernova,
    overflow,
    common_envelope
  };

  double time = 0;
  Kind kind = Kind::binary_formed;
  std::uint64_t id1 = 0;  ///< in a merger, the heavier star, which stays
  std::optional<std::uint64_t> id2;
  std::vector<std::uint64_t> more_ids;
  std::vector<double> masses;  ///< of the stars in `ids()`, just before the event
  double a = 0, e = 0;  ///< of the pair's orbit; if a binary broke, as it last was. A hyperbola has a < 0
  /// The stars that lost their partners to the pair, in an exchange.
  std::array<std::optional<std::uint64_t>, 2> former_partners;
  Body body;                              ///< what a merger leaves, or what escapes
  double energy = 0;                      ///< that the event takes from the stars' total
  double distance = 0, speed = 0;         ///< at the closest approach of an encounter
  std::map<std::string, double> details;  ///< further columns, which a process names and fills

  std::vector<std::uint64_t> ids() const {
    std::vector<std::uint64_t> all{id1};
    if (id2) all.push_back(*id2);
    all.insert(all.end(), more_ids.begin(), more_ids.end());
    return all;
  }
};

struct EventKind {
  std::string_view name;
  bool has_body = false;  ///< whether `body` and `energy` are filled
  bool can_stop = false;  ///< whether a simulation can be told to stop at it
};

/// In the order of Event::Kind.
constexpr EventKind event_kinds[] = {{"formation"},
                                     {"exchange"},
                                     {"break"},
                                     {.name = "merger", .has_body = true, .can_stop = true},
                                     {.name = "escape", .has_body = true, .can_stop = true},
                                     {.name = "encounter", .can_stop = true},
                                     {.name = "supernova", .has_body = true, .can_stop = true},
                                     {.name = "overflow", .can_stop = true},
                                     {.name = "common_envelope", .can_stop = true}};

constexpr const EventKind& about(Event::Kind kind) { return event_kinds[static_cast<int>(kind)]; }
constexpr std::string_view name(Event::Kind kind) { return about(kind).name; }

}  // namespace tucana
