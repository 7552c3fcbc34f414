// A checksummed file of named arrays.
//
// It is a sequence of records followed by the XXH3 hash of all bytes before. A record is the length of its
// name, the name, a letter for the type, the length of its values in bytes, and the values. The letter is d
// for doubles, 8 and 4 for integers of that size, and 1 for text. Lengths and the hash take eight bytes, and
// everything is little-endian.
#pragma once

#include <cstdint>
#include <functional>
#include <istream>
#include <memory>
#include <string>
#include <string_view>

#include "core/state.hpp"

struct XXH3_state_s;

namespace tucana::records {

/// The file is cut short or altered.
class Damaged : public InputError {
 public:
  using InputError::InputError;
};

class Checksum {
 public:
  Checksum();
  void add(std::string_view bytes);
  std::uint64_t value() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

/// Passes the file's bytes on piece by piece, so that large arrays are never copied.
class Writer {
 public:
  using Sink = std::function<void(std::string_view)>;

  explicit Writer(Sink sink) : sink_(std::move(sink)) {}

  /// Writes each array, with `prefix` before its name.
  void write(const State& state, const std::string& prefix = {});
  void finish();

 private:
  Sink sink_;
  Checksum checksum_;
};

/// Reads the rest of `stream`, which must be able to seek. Throws Damaged, with the file's `name`.
State read(std::istream& stream, const std::string& name);

}  // namespace tucana::records
