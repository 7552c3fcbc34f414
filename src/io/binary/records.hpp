#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "io/read.hpp"

namespace tucana {

/// Bytes as numbers in this machine's byte order. Any bytes left over are ignored.
template <class T>
std::vector<T> values_of(std::string_view bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

/// Bytes as floats or doubles, by the size of one.
std::vector<double> reals_of(std::string_view bytes, std::size_t real_size);

/// Each three numbers as a vector.
std::vector<Vec3> vectors_of(std::span<const double> numbers);

/// Takes bytes from the front of a binary file. Running past its end throws InputError.
class ByteCursor {
 public:
  ByteCursor(const Input& input, std::string_view bytes) : input_(input), rest_(bytes) {}

  bool at_end() const { return rest_.empty(); }
  std::string_view take(std::size_t count);
  template <class T>
  T take() {
    return values_of<T>(take(sizeof(T))).front();
  }
  /// Text up to a NUL, which is taken too.
  std::string_view take_string();
  /// A record of an unformatted Fortran file, which has its length before and after it.
  std::string_view take_record();

 private:
  const Input& input_;
  std::string_view rest_;
};

/// Whether the bytes start with a Fortran record of this length.
bool starts_with_record(std::string_view bytes, std::uint32_t length);

}  // namespace tucana
