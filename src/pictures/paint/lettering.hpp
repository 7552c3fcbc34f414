#pragma once

#include "pictures/view/picture.hpp"

namespace tucana::view {

/// The panel's pixels, top row first, as premultiplied ARGB words.
std::vector<std::uint32_t> draw_panel(const Panel& panel);

}  // namespace tucana::view
