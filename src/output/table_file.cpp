#include "output/table_file.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace tucana {

TableFile::TableFile(std::filesystem::path file, std::uint64_t size)
    : file_(std::move(file)), descriptor_(file_, O_RDWR | O_CREAT | O_APPEND) {
  if (descriptor_ < 0) fail();
  size = std::min<std::uint64_t>(size, std::filesystem::file_size(file_));
  while (size > 0 && read(size - 1, 1) != "\n") --size;
  cut_to(size);
}

void TableFile::add_header(const Row& row) {
  if (size_ > 0) return;
  columns_.clear();
  for (const auto& [column, text] : row.cells) columns_.push_back(column);
  add(join(columns_, ",") + '\n');
}

void TableFile::add(const Row& row) {
  add_header(row);
  if (columns_.empty()) {
    constexpr std::uint64_t longest_header = 1 << 14;
    const std::string start = read(0, longest_header);
    for (const std::string_view column :
         split(std::string_view(start).substr(0, start.find_first_of("\r\n")), ','))
      columns_.emplace_back(column);
  }
  std::vector<std::string> texts;
  for (const std::string& column : columns_) {
    const auto cell = std::ranges::find(row.cells, column,
                                        [](const auto& named) -> const std::string& { return named.first; });
    texts.push_back(cell == row.cells.end() ? "" : cell->second);
  }
  add(join(texts, ",") + '\n');
}

void TableFile::add(std::string_view lines) {
  if (!descriptor_.write(lines)) fail();
  size_ += lines.size();
}

void TableFile::cut_to(std::uint64_t size) {
  if (ftruncate(descriptor_, static_cast<off_t>(size)) != 0) fail();
  size_ = size;
}

std::string TableFile::read(std::uint64_t offset, std::uint64_t size) const {
  std::string text(size, '\0');
  const ssize_t got = pread(descriptor_, text.data(), size, static_cast<off_t>(offset));
  if (got < 0) fail();
  text.resize(got);
  return text;
}

void TableFile::flush_to_disk() {
  if (fdatasync(descriptor_) != 0) fail();
}

void TableFile::fail() const {
  const std::string cause = system_failure();
  throw Error("cannot write {}: {}", file_.string(), cause);
}

}  // namespace tucana
