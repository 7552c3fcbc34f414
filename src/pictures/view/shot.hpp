#pragma once

#include "pictures/view/camera.hpp"

namespace tucana::view {

/// The sky as the camera sees it, with its labels. The stars' width and light suit how crowded the picture
/// is: a few stars are large, a million make a haze, and zooming in resolves it.
Shot compose(const Sky& sky, const Camera& camera, Size size, const Settings& settings);

}  // namespace tucana::view
