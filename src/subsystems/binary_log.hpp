#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/event.hpp"
#include "subsystems/interrupt.hpp"

namespace tucana {

/// Which stars are in hard binaries, and the events by which that changes. Its events name stars by row, and
/// are in the engine's frame.
struct BinaryLog {
  struct Bond {
    int partner = 0;
    double a = 0, e = 0;  ///< when last seen
  };

  double kT = 0;              ///< a binary is hard above this binding energy
  std::map<int, Bond> bonds;  ///< under both stars

  void note(const BoundPair& binary, double time, std::vector<Event>& events);
  /// All that an interrupt has shown.
  void note(const Neighbourhood& neighbourhood, const InterruptResult& result, std::vector<Event>& events);
  /// Ends its bond, if it has one, with no event.
  void forget(int star);
  /// Ends the bonds whose stars have parted. `find` gives a star if it is known, and in no subsystem.
  void note_partings(const std::function<std::optional<Body>(int)>& find, std::span<const int> stars,
                     double time, std::vector<Event>& events);
};

}  // namespace tucana
