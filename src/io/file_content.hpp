#pragma once

#include <memory>
#include <string>

#include "io/read.hpp"

struct gzFile_s;

namespace tucana {

/// The bytes of a file or a pipe, unpacked if they are gzipped. The start is read first, so that a file of
/// the wrong kind is refused at once. Failures, and sizes beyond the limits, throw InputError.
class FileContent {
 public:
  explicit FileContent(const Input& input);

  /// The first megabyte.
  std::string_view start() const { return bytes_; }
  std::string take_bytes() &&;
  /// As UTF-8 without a byte-order mark. What is not text is refused.
  std::string take_text() &&;

 private:
  /// Appends the next piece and returns it. It is empty at the end of the file.
  std::string_view read_piece();
  void check_size(std::size_t bytes) const;

  const Input& input_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::size_t stored_size_ = 0;  ///< 0 for a pipe
  std::string piece_, bytes_;
};

}  // namespace tucana
