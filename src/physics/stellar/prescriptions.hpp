#pragma once

#include <cstdint>
#include <string_view>

namespace tucana::stellar {

/// The choices that the physics leaves open; docs/stellar-evolution.md describes them.
struct Prescriptions {
  enum class Kicks : std::uint8_t { hobbs, lognormal, none };
  enum class Remnants : std::uint8_t { delayed, rapid };

  Kicks kicks = Kicks::hobbs;
  Remnants remnants = Remnants::delayed;
  double common_envelope = 3;  ///< alpha: the share of the orbit's energy that unbinds the envelope
  double black_hole_spin = 0;  ///< at birth
  double merger_age = 0.1;     ///< the share of its parents' spent life that a main-sequence merger inherits
  double swallowed_share = 0.5;  ///< of a star that a black hole destroys
  bool radiation = true;  ///< whether pairs lose gravitational waves here; not if the dynamics sees to it
  std::uint64_t seed = 1;
};

/// In the order of the enumerators.
constexpr std::string_view kick_names = "hobbs|lognormal|none", remnant_names = "delayed|rapid";

}  // namespace tucana::stellar
