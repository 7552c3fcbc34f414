#include "io/file_content.hpp"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>

#include "core/descriptor.hpp"
#include "core/errors.hpp"
#include "io/foreign_formats.hpp"
#include "io/limits.hpp"

namespace tucana {
namespace {

bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
}

void refuse_nul(std::string_view text, const Input& input) {
  if (text.find('\0') != std::string_view::npos)
    refuse_layout(input, "it has NUL bytes, so it is not text, and it is in no known binary format");
}

/// Windows PowerShell and Excel's "Unicode text" write UTF-16.
std::string from_utf16(std::string bytes, const Input& input) {
  std::string text(bytes.size() / 2 * 3, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw Error("this system cannot decode UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) input.fail("its UTF-16 text is damaged");
  text.resize(text.size() - out_left);
  refuse_nul(text, input);
  return text;
}

}  // namespace

FileContent::FileContent(const Input& input)
    : input_(input), file_(gzopen(input.file.c_str(), "rbe"), gzclose), piece_(limits::line_bytes + 1, '\0') {
  if (!file_) throw InputError("cannot read {}: {}", input.file.string(), system_failure());
  std::error_code not_a_plain_file;
  const std::uintmax_t size = std::filesystem::file_size(input.file, not_a_plain_file);
  stored_size_ = not_a_plain_file ? 0 : size;
  check_size(stored_size_);
  read_piece();
}

void FileContent::check_size(std::size_t bytes) const {
  if (bytes > limits::file_bytes)
    input_.fail(fmt::format("larger than the limit of {} GiB", limits::file_bytes >> 30));
}

std::string_view FileContent::read_piece() {
  const int count = gzread(file_.get(), piece_.data(), static_cast<unsigned>(piece_.size()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) throw InputError("cannot read {}: {}", input_.file.string(), system_failure());
  if (status != Z_OK)
    input_.fail(status == Z_BUF_ERROR ? "its gzip data are cut short" : "its gzip data are damaged");
  const std::string_view piece(piece_.data(), count);
  if (!bytes_.empty()) bytes_.reserve(std::max(bytes_.capacity(), stored_size_));
  bytes_ += piece;
  check_size(bytes_.size());
  if (gzdirect(file_.get()) == 0 &&
      bytes_.size() > limits::unstored_bytes + limits::compression * stored_size_) {
    input_.fail(
        fmt::format("it unpacks to more than the limit of {} MiB plus {} times its size; unpack it first",
                    limits::unstored_bytes >> 20, limits::compression));
  }
  return piece;
}

std::string FileContent::take_bytes() && {
  while (!read_piece().empty()) continue;
  return std::move(bytes_);
}

std::string FileContent::take_text() && {
  // Each piece is judged as it arrives, so that an endless line is refused at once.
  for (std::string_view piece = bytes_; !piece.empty(); piece = read_piece()) {
    if (!is_utf16(bytes_)) refuse_nul(piece, input_);
    if (piece.size() == piece_.size() && piece.find_first_of("\r\n") == std::string_view::npos) {
      input_.fail(fmt::format("longer than the limit of {} bytes", limits::line_bytes),
                  1 + std::ranges::count(bytes_, '\n'));
    }
  }
  if (is_utf16(bytes_)) return from_utf16(std::move(bytes_), input_);
  if (bytes_.starts_with("\xEF\xBB\xBF")) bytes_.erase(0, 3);
  return std::move(bytes_);
}

}  // namespace tucana
