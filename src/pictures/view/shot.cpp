#include "pictures/view/shot.hpp"

#include "pictures/view/labels.hpp"

namespace tucana::view {
namespace {

/// In spans; the picture's shorter side is then 28 degrees across.
constexpr double eye_distance = 2;

}  // namespace

Shot compose(const Sky& sky, const Camera& camera, Size size, const Settings& settings) {
  const double unit = sky.scales.typical_radius, span = camera.span() / unit;
  const double pixels = std::min(size.width, size.height);
  // Roughly how many stars there would be if the whole picture were as full as its middle.
  const double zoomed_out = std::min(camera.span() / sky.scales.span, 4.0);
  const double crowd =
      std::max(static_cast<double>(sky.moment->stars.size()) * zoomed_out * zoomed_out, 10.0);
  const double width = 0.0068 * std::pow(crowd, -0.235);  // in spans
  const double coverage = crowd * width * width;
  const double exposure = 1 / (0.08 + 28 * std::pow(coverage, 0.7));

  const Camera::Axes axes = camera.axes();
  return {.size = size,
          .target = as_triple((camera.target() - sky.centre) / unit),
          .axes = {as_triple(axes.right), as_triple(axes.up), as_triple(axes.towards_eye)},
          .eye_distance = static_cast<float>(eye_distance * span),
          .pixels_per_length = static_cast<float>(pixels / span),
          .star_width = static_cast<float>(width * pixels),
          .exposure = static_cast<float>(settings.brightness * exposure),
          .panels = settings.no_labels ? std::vector<Panel>() : Labels(size).facts(sky, camera)};
}

}  // namespace tucana::view
