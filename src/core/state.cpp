#include "core/state.hpp"

#include <cstring>

namespace tucana {

std::vector<std::string> State::names_after(const std::string& prefix) const {
  std::vector<std::string> names;
  for (const auto& [name, array] : arrays) {
    if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
  }
  return names;
}

State State::extract(const std::string& prefix) {
  State part;
  for (const std::string& name : names_after(prefix))
    part.arrays[name] = std::move(arrays.extract(prefix + name).mapped());
  return part;
}

std::size_t State::bytes() const {
  std::size_t sum = 0;
  for (const auto& [name, array] : arrays)
    sum += std::visit([](const auto& values) { return std::span(values).size_bytes(); }, array);
  return sum;
}

void require_saved(bool holds, std::string_view what) {
  if (!holds) throw InputError("the saved state is not valid: {} are out of range", what);
}

// A list of texts is one text, in which each follows the eight bytes of its length.

void StateWriter::operator()(const std::string& name, const std::vector<std::string>& texts) const {
  std::string joined;
  for (const std::string& text : texts) {
    const std::uint64_t size = text.size();
    joined.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
  }
  (*this)(name, joined);
}

void StateReader::operator()(const std::string& name, std::vector<std::string>& texts) const {
  texts.clear();
  std::uint64_t size = 0;
  for (std::string_view rest = get<std::string>(name); rest.size() >= sizeof size;) {
    std::memcpy(&size, rest.data(), sizeof size);
    rest.remove_prefix(sizeof size + texts.emplace_back(rest.substr(sizeof size, size)).size());
  }
}

}  // namespace tucana
