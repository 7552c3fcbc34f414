#include "models/mass_function.hpp"

#include <algorithm>
#include <limits>

namespace tucana {
namespace {

/// The slope that holds up to a mass.
struct Slope {
  double alpha;
  double end = std::numeric_limits<double>::infinity();
};

/// Salpeter (1955), or equation 2 of Kroupa (2001).
std::vector<Slope> slopes(Imf imf) {
  if (imf == Imf::salpeter) return {{2.35}};
  return {{0.3, 0.08}, {1.3, 0.5}, {2.3}};
}

}  // namespace

MassFunction::MassFunction(Imf imf, Range range) {
  double low = range.low;
  double height = 1;  // dN/dm at `low`
  double stars = 0;
  for (const auto [alpha, end] : slopes(imf)) {
    const double high = std::min(end, range.high);
    if (high <= low) continue;
    stars += height * low * (std::pow(high / low, 1 - alpha) - 1) / (1 - alpha);
    segments_.push_back({{low, high}, alpha, stars});
    height *= std::pow(high / low, -alpha);
    low = high;
  }
}

double MassFunction::draw(Random& random) const {
  const double stars = random.uniform() * segments_.back().stars_up_to_end;
  const Segment& segment = *std::ranges::lower_bound(segments_, stars, {}, &Segment::stars_up_to_end);
  const auto [low, high] = segment.range;
  const double p = 1 - segment.alpha;
  return std::clamp(low * std::pow(std::lerp(1.0, std::pow(high / low, p), random.uniform()), 1 / p), low,
                    high);
}

}  // namespace tucana
