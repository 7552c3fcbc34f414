#pragma once

#include <optional>
#include <vector>

#include "physics/stellar/star.hpp"

namespace tucana::stellar {

/// Something sudden in the life of a star or of a pair.
struct Episode {
  enum class Kind : std::uint8_t { supernova, overflow, common_envelope, merger };

  Kind kind = Kind::supernova;
  double time = 0;  ///< in years, on the clock of the star or the pair
  /// As they were before: the star that explodes, overflows or stays, and its partner.
  StarState star;
  std::optional<StarState> partner;
  double a = 0, e = 0;  ///< their orbit before
  StarState outcome;    ///< what became of `star`
  Vec3 kick;
};

using History = std::vector<Episode>;

}  // namespace tucana::stellar
