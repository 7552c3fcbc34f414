#include "engine/external_frame.hpp"

#include <utility>

#include "core/moments.hpp"
#include "core/parallel_for.hpp"

namespace tucana {

ExternalFrame::ExternalFrame(Field field, const Frame& frame)
    : field_(std::move(field)), stretch_(field_.stretch_at(0)), start_(frame.origin()) {
  // The cluster's size and its speeds are about 1 in these units.
  constexpr double fade_radius = 2, work_error = 1e-10;
  if (frame.is_guided())
    guiding_centre_.emplace(field_, start_.position, start_.velocity, fade_radius, work_error);
  mark();
}

void ExternalFrame::mark() {
  marked_ = guiding_centre_;
  marked_tide_ = strongest_tide_;
}

void ExternalFrame::go_to(double time) {
  if (guiding_centre_ && time <= guiding_centre_->segment().start) {
    guiding_centre_ = marked_;
    strongest_tide_ = marked_tide_;
  }
  while (guiding_centre_ && guiding_centre_->end() < time) {
    guiding_centre_->next();
    strongest_tide_ = std::max(strongest_tide_, pull_at({}, 1, guiding_centre_->segment().start));
  }
  if (time > stretch_.start && time <= stretch_.end) return;
  stretch_ = field_.stretch_at(time);
  stretch_is_new_ = true;
}

std::span<const shared::FieldComponent> ExternalFrame::take_new_components() {
  if (!std::exchange(stretch_is_new_, false)) return {};
  return stretch_.components;
}

shared::GuidingCentreMotion ExternalFrame::origin(double time) const {
  if (guiding_centre_) return guiding_centre_->motion(time);
  return {.position = start_.position + time * start_.velocity, .velocity = start_.velocity};
}

double ExternalFrame::energy_of(const StarTable& bodies, double time) const {
  if (field_.empty()) return 0;
  const shared::GuidingCentreMotion P = origin(time);
  // The guiding centre's own energy at the start would only take digits from the rest.
  const double zero =
      guiding_centre_ ? field_.potential(start_.position) + dot(start_.velocity, start_.velocity) / 2 : 0;
  const double kinetic =
      dot(P.velocity, P.velocity) / 2 - zero - (guiding_centre_ ? guiding_centre_->work(time) : 0);
  const Field now = field_.at(time);
  const Moments whole = moments(bodies);
  const auto energy_of_body = [&](std::size_t i) {
    const double m = bodies.mass[i];
    const Vec3 x = bodies.position[i];
    return m > 0 ? m * (now.potential(P.position + x) + kinetic + dot(P.acceleration, x)) : 0;
  };
  return parallel_sum(bodies.size(), energy_of_body,
                      whole.mass * dot(whole.mean_velocity, whole.mean_velocity) / 2);
}

double ExternalFrame::potential_at(Vec3 x, double time) const {
  return field_.at(time).potential(origin(time).position + x);
}

double ExternalFrame::pull_at(Vec3 x, double size, double time) const {
  return field_.at(time).pull(origin(time).position + x, size);
}

shared::Parameters ExternalFrame::complete(shared::Parameters parameters) const {
  if (!guiding_centre_) return parameters;
  const shared::GuidingCentreMotion P = origin(guiding_centre_->segment().start);
  // Along a tidal tail, speeds reach about twice the orbit's frequency times the distance.
  const double frequency2 = pull_at({}, 1, guiding_centre_->segment().start);
  const double distance2 = dot(P.position, P.position) + 1;
  const double turning2 = std::max(frequency2, dot(P.velocity, P.velocity) / distance2);
  parameters.shear2 = 9 * turning2;
  // Segments are short where the field changes fast, as in a disc.
  parameters.field_time = std::min(1 / std::sqrt(turning2), 8 * guiding_centre_->segment().length);
  parameters.field_noise2 = 0x1p-96 * frequency2 * frequency2 * distance2;
  return parameters;
}

}  // namespace tucana
