#pragma once

#include <vector>

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// A broken power law of stellar masses, in solar masses.
class MassFunction {
 public:
  /// `imf` is not Imf::equal.
  MassFunction(Imf imf, Range range);

  double draw(Random& random) const;

 private:
  /// dN/dm is proportional to m^-alpha within the range.
  struct Segment {
    Range range;
    double alpha;
    double stars_up_to_end;
  };
  std::vector<Segment> segments_;
};

}  // namespace tucana
