#include "core/temporary_folder.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"

namespace tucana {
namespace {

constexpr std::string_view prefix = "tucana-temporary-";

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / fmt::format("{}XXXXXX", prefix);
  if (error || mkdtemp(name.data()) == nullptr) {
    throw Error("cannot make a temporary folder: {}. Set TMPDIR to a writable one",
                error ? error.message() : std::strerror(errno));
  }
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

bool is_temporary(const std::filesystem::path& file) {
  return std::ranges::any_of(file.parent_path(),
                             [](const auto& part) { return part.string().starts_with(prefix); });
}

}  // namespace tucana
