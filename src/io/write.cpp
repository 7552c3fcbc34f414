#include "io/write.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/fits.hpp"
#include "io/snapshot.hpp"
#include "io/text/writer.hpp"

namespace tucana {
namespace {

void write_hdf5(const std::filesystem::path& file, const StarTable& stars, bool units_assumed) {
  RunAttributes attributes;
  if (units_assumed) attributes.emplace_back(units_assumed_attribute, std::int64_t{1});
  write_snapshot(file, stars, {}, attributes);
}

auto writer_for(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".txt") return text::write_txt;
  if (extension == ".csv") return text::write_csv;
  if (extension == ".ecsv") return text::write_ecsv;
  if (extension == ".fits" || extension == ".fit") return write_fits;
  if (extension == ".hdf5" || extension == ".h5") return write_hdf5;
  throw InputError("{}: the name must end in .ecsv, .fits, .txt, .csv or .hdf5, which says what to write",
                   file.string());
}

}  // namespace

void write_particles(const std::filesystem::path& file, const StarTable& stars, bool units_assumed) {
  writer_for(file)(file, stars, units_assumed);
}

void check_output(const std::filesystem::path& file, bool overwrite) {
  namespace fs = std::filesystem;
  writer_for(file);
  std::error_code ignored;
  if (file.has_parent_path() && !fs::is_directory(file.parent_path(), ignored)) {
    throw InputError("{}: there is no folder {}", file.string(), file.parent_path().string());
  }
  if (!fs::exists(fs::symlink_status(file, ignored))) return;
  if (!fs::is_regular_file(file, ignored))
    throw InputError("{} exists, and is not a plain file", file.string());
  if (!overwrite) throw InputError("{} exists; give --overwrite to replace it", file.string());
}

}  // namespace tucana
