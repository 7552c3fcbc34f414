#include "pictures/paint/png.hpp"

#include <png.h>

#include "core/errors.hpp"

namespace tucana::view {

std::string encode_png(const Image& image) {
  png_image png{.version = PNG_IMAGE_VERSION,
                .width = static_cast<png_uint_32>(image.size.width),
                .height = static_cast<png_uint_32>(image.size.height),
                .format = PNG_FORMAT_RGB,
                .flags = PNG_IMAGE_FLAG_FAST};
  png_alloc_size_t length = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(length, '\0');
  const int upward_stride = -3 * image.size.width;
  if (!png_image_write_to_memory(&png, bytes.data(), &length, 0, image.bytes.data(), upward_stride,
                                 nullptr)) {
    throw Error("cannot encode the picture as PNG: {}", png.message);
  }
  bytes.resize(length);
  return bytes;
}

}  // namespace tucana::view
