#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "core/errors.hpp"

namespace tucana {

/// Named arrays: what a part of a run hands to a checkpoint, and takes back from one.
struct State {
  using Array = std::variant<std::vector<double>, std::vector<std::int64_t>, std::vector<std::int32_t>>;
  std::map<std::string, Array> arrays;

  /// Throws if the array is absent or of another type.
  template <class T>
  const std::vector<T>& get(const std::string& name) const {
    const auto entry = arrays.find(name);
    const auto* array = entry == arrays.end() ? nullptr : std::get_if<std::vector<T>>(&entry->second);
    if (array == nullptr) throw InputError("the saved state has no array '{}'", name);
    return *array;
  }

  /// Or of another size.
  template <class T>
  const std::vector<T>& get(const std::string& name, std::size_t size) const {
    const std::vector<T>& array = get<T>(name);
    if (array.size() != size) throw InputError("the saved state has no array '{}' of {} values", name, size);
    return array;
  }

  /// For an array that not every state has.
  template <class T>
  std::vector<T> get_or(const std::string& name, std::size_t size, T each) const {
    return arrays.contains(name) ? get<T>(name, size) : std::vector<T>(size, each);
  }
};

}  // namespace tucana
