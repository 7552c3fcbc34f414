#include "pictures/view/camera.hpp"

#include <numbers>

namespace tucana::view {
namespace {

/// In or out, from the span that shows the system well. Floats would give out beyond it.
constexpr double greatest_zoom = 1e9;
/// In spans: how far the smoothed centre may be from the true one.
constexpr double greatest_lag = 0.05;

double length_of(const char* option, const Quantity& length, const Units& units) {
  return naming_option(option, [&] { return length.in(units); });
}

}  // namespace

Camera::Camera(const Settings& settings, const Sky& sky)
    : span_(sky.scales.span), natural_span_(span_), following_(!settings.centre) {
  const Units& units = sky.moment->stars.units;
  if (settings.span) zoom(span_ / length_of("--span", *settings.span, units));
  if (settings.centre) {
    const auto& [x, y, z] = *settings.centre;
    offset_ = {length_of("--centre", x, units), length_of("--centre", y, units),
               length_of("--centre", z, units)};
  }
  turn(settings.yaw, settings.pitch);
  track(sky, false);
}

void Camera::track(const Sky& sky, bool film) {
  const double dt = sky.moment->stars.time - time_;
  const Vec3 pull = sky.moment->field.acceleration(sky.centre);
  Vec3 lag;
  if (film && dt > 0) {
    const Vec3 coasted =
        centre_ + dt / 2 * (centre_velocity_ + sky.centre_velocity) + dt * dt / 12 * (centre_pull_ - pull);
    lag = std::exp(-dt / sky.scales.crossing_time) * (coasted - sky.centre);
    if (norm(lag) > greatest_lag * span_) lag *= greatest_lag * span_ / norm(lag);
  }
  centre_ = sky.centre + lag;
  centre_velocity_ = sky.centre_velocity;
  centre_pull_ = pull;
  time_ = sky.moment->stars.time;
}

void Camera::set_following(bool following) {
  offset_ = following ? Vec3{} : target();
  following_ = following;
}

void Camera::turn(double yaw, double pitch) {
  yaw_ = std::remainder(yaw_ + yaw, 360);
  pitch_ = std::remainder(pitch_ + pitch, 360);
}

void Camera::pan(double right, double up) { offset_ += span_ * (right * axes().right + up * axes().up); }

void Camera::zoom(double magnification) {
  span_ = std::clamp(span_ / magnification, natural_span_ / greatest_zoom, natural_span_ * greatest_zoom);
}

Camera::Axes Camera::axes() const {
  constexpr double degree = std::numbers::pi / 180;
  const double yaw = yaw_ * degree, pitch = pitch_ * degree;
  const Vec3 right{std::cos(yaw), 0, -std::sin(yaw)};
  const Vec3 towards_eye{std::sin(yaw) * std::cos(pitch), std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
  return {right, cross(towards_eye, right), towards_eye};
}

}  // namespace tucana::view
