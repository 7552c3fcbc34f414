// The contents of notes. All ranks run the same program on the same kind of processor.
#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace tucana {

template <class T>
std::string to_bytes(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {reinterpret_cast<const char*>(&value), sizeof(T)};
}

template <class T>
T from_bytes(const std::string& bytes) {
  static_assert(std::is_trivially_copyable_v<T>);
  T value{};
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof(T)));
  return value;
}

/// The words may hold any bytes.
inline std::string pack_words(const std::vector<std::string>& words) {
  std::string bytes;
  for (const std::string& word : words) bytes.append(to_bytes(word.size())).append(word);
  return bytes;
}

inline std::vector<std::string> unpack_words(const std::string& bytes) {
  std::vector<std::string> words;
  for (std::size_t at = 0; at < bytes.size(); at += words.back().size()) {
    const auto size = from_bytes<std::size_t>(bytes.substr(at, sizeof(std::size_t)));
    at += sizeof size;
    words.push_back(bytes.substr(at, size));
  }
  return words;
}

}  // namespace tucana
