#pragma once

#include "pictures/view/picture.hpp"

namespace tucana::view {

std::string encode_png(const Image& image);

}  // namespace tucana::view
