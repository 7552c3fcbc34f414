#include "pictures/plot/log_table.hpp"

#include <fstream>

#include "core/descriptor.hpp"
#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace tucana {

LogTable::LogTable(std::filesystem::path file) : file_(std::move(file)) {
  std::ifstream stream(file_);
  if (!stream) throw InputError("cannot read {}: {}", file_.string(), system_failure());
  std::vector<std::vector<double>*> by_place;
  std::string line;
  for (std::size_t number = 1; std::getline(stream, line) && !stream.eof(); ++number) {
    if (line.ends_with('\r')) line.pop_back();
    if (trimmed(line).empty()) continue;
    const auto cells = split(line, ',');
    try {
      if (by_place.empty()) {
        for (const std::string_view name : cells) by_place.push_back(&columns_[std::string(name)]);
        if (columns_.size() < cells.size()) throw InputError("two columns have the same name");
      } else if (cells.size() != by_place.size()) {
        throw InputError("{} cells, but the header has {}", cells.size(), by_place.size());
      } else {
        for (std::size_t k = 0; k < cells.size(); ++k) by_place[k]->push_back(parse_real(cells[k]));
      }
    } catch (const InputError& error) {
      throw InputError("{}, line {}: {}", file_.string(), number, error.what());
    }
  }
  if (by_place.empty() || by_place.front()->empty()) throw InputError("{} has no rows yet", file_.string());
}

const std::vector<double>& LogTable::column(const std::string& name) const {
  const auto found = columns_.find(name);
  if (found == columns_.end()) throw InputError("{} has no column '{}'", file_.string(), name);
  return found->second;
}

}  // namespace tucana
