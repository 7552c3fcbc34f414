#include "io/atomic_file.hpp"

#include <utility>

#include "core/errors.hpp"

namespace tucana {
namespace {

constexpr std::string_view unfinished_extension = ".unfinished";

/// Makes a rename in `folder` last. Some file systems cannot, and the file is whole either way.
void flush_folder(const std::filesystem::path& folder) {
  fsync(Descriptor(folder.empty() ? "." : folder, O_RDONLY | O_DIRECTORY));
}

}  // namespace

AtomicFile::AtomicFile(std::filesystem::path file) : file_(std::move(file)) {
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    temporary_ = file_.parent_path() /
                 fmt::format(".{:.200}.{}{}", file_.filename().string(), attempt, unfinished_extension);
    descriptor_ = Descriptor(temporary_, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor_ < 0 && errno != EEXIST) fail();
  }
}

AtomicFile::~AtomicFile() {
  descriptor_.close();
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
  if (!descriptor_.write(bytes)) fail();
}

void AtomicFile::commit() {
  if (fsync(descriptor_) != 0 || !descriptor_.close()) fail();
  if (rename(temporary_.c_str(), file_.c_str()) != 0) fail();
  temporary_.clear();
  flush_folder(file_.parent_path());
}

void AtomicFile::fail() const {
  const std::string cause = system_failure();
  throw Error("cannot write {}: {}", file_.string(), cause);
}

void write_atomically(const std::filesystem::path& file, std::string_view bytes) {
  AtomicFile output(file);
  output.write(bytes);
  output.commit();
}

bool is_unfinished_file(const std::filesystem::path& file) {
  return file.filename().string().starts_with('.') && file.extension() == unfinished_extension;
}

}  // namespace tucana
