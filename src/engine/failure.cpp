#include "engine/failure.hpp"

#include <algorithm>

namespace tucana {

IntegrationError explain_failure(StepBuffers& buffers, const Frame& frame,
                                 std::span<const std::uint64_t> ids) {
  const shared::Clock& clock = buffers.host_clock();
  const double time = frame.time_outward(instant_of(clock).total());
  const std::size_t star = std::ranges::min(buffers.stars_from_level(clock.deepest_level));
  const std::vector<shared::StoredMotion> motions = buffers.motion.read();
  std::string nearest;
  double least_distance = INFINITY;
  for (std::size_t other = 0; other < motions.size(); ++other) {
    const double distance = norm(load_vec3(motions[other].x) - load_vec3(motions[star].x));
    if (other == star || !(distance < least_distance || nearest.empty())) continue;
    least_distance = std::isnan(distance) ? INFINITY : distance;
    nearest = fmt::format(" (nearest: star {} at a distance of {:.2g})", ids[other],
                          frame.length_outward(distance));
  }
  if (clock.deepest_level == shared::not_finite_level) {
    return IntegrationError("at t = {:.9g}, the motion of star {} is no longer finite{}", time, ids[star],
                            nearest);
  }
  return IntegrationError("at t = {:.9g}, star {} needs a step below the shortest, {:.2g}{}", time, ids[star],
                          frame.duration_outward(std::ldexp(clock.longest_step, -shared::last_level)),
                          nearest);
}

}  // namespace tucana
