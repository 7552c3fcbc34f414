#include "core/temporary_folder.hpp"

#include <cstdlib>
#include <cstring>

#include "core/errors.hpp"

namespace tucana {

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "tucana-XXXXXX";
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

}  // namespace tucana
