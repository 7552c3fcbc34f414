#pragma once

#include <vector>

#include "core/random.hpp"
#include "models/settings.hpp"

namespace tucana {

/// The integral of x^slope from 1 to `end`.
double power_law_integral(double slope, double end);

/// The value below which the given share of a distribution x^slope over `range` lies.
double power_law_quantile(double slope, Range range, double share);

/// A broken power law of stellar masses, in solar masses.
class MassFunction {
 public:
  /// If the range is a single mass, every star has that mass.
  MassFunction(const std::vector<ImfSlope>& slopes, Range range);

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
