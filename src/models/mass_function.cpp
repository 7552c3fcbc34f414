#include "models/mass_function.hpp"

#include <algorithm>

namespace tucana {
namespace {

/// So close to a slope of -1, the general formulas lose their digits.
bool is_logarithmic(double slope) { return std::abs(1 + slope) < 1e-8; }

}  // namespace

double power_law_integral(double slope, double end) {
  return is_logarithmic(slope) ? std::log(end) : (std::pow(end, 1 + slope) - 1) / (1 + slope);
}

double power_law_quantile(double slope, Range range, double share) {
  const auto [low, high] = range;
  const double p = 1 + slope;
  const double factor = is_logarithmic(slope)
                            ? std::pow(high / low, share)
                            : std::pow(std::lerp(1.0, std::pow(high / low, p), share), 1 / p);
  return std::clamp(low * factor, low, high);
}

MassFunction::MassFunction(const std::vector<ImfSlope>& slopes, Range range) {
  double low = range.low;
  double height = 1;  // dN/dm at `low`
  double stars = 0;
  for (const auto [alpha, end] : slopes) {
    const double high = std::min(end, range.high);
    if (high <= low) continue;
    stars += height * low * power_law_integral(-alpha, high / low);
    segments_.push_back({{low, high}, alpha, stars});
    height *= std::pow(high / low, -alpha);
    low = high;
  }
  if (segments_.empty()) segments_.push_back({range, 0, 1});
}

double MassFunction::draw(Random& random) const {
  const double stars = random.uniform() * segments_.back().stars_up_to_end;
  const Segment& segment = *std::ranges::lower_bound(segments_, stars, {}, &Segment::stars_up_to_end);
  return power_law_quantile(-segment.alpha, segment.range, random.uniform());
}

}  // namespace tucana
