#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include "core/errors.hpp"
#include "core/vec3.hpp"
#include "io/atomic_file.hpp"

struct XXH3_state_s;

/// A checksummed file of named values, streamed so that large arrays are never copied.
///
/// It is a sequence of records followed by the XXH3 hash of all bytes before. A record is the length of
/// its name, the name, a letter for the type, the length of its values in bytes, and the values. Lengths
/// and the hash take eight bytes, and everything is little-endian.
namespace tucana::records {

/// The file is cut short or altered.
class Damaged : public InputError {
 public:
  using InputError::InputError;
};

/// One value and a list of them have the same letter.
template <class T>
constexpr char type_letter() {
  if constexpr (requires { typename T::value_type; }) {
    return type_letter<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, double> || std::is_same_v<T, Vec3>) {
    return 'd';
  } else {
    static_assert(std::is_integral_v<T>);
    return '0' + sizeof(T);
  }
}

class Checksum {
 public:
  Checksum();
  void add(std::string_view bytes);
  std::uint64_t value() const;

 private:
  std::shared_ptr<XXH3_state_s> state_;
};

class Writer {
 public:
  explicit Writer(const std::filesystem::path& file) : file_(file) {}

  /// Writes a number, a Vec3, a string, a vector of any of these, or a variant of such vectors.
  template <class T>
  void operator()(const std::string& name, const T& value) {
    if constexpr (requires { value.data(); }) {
      record(name, type_letter<T>(), value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      record(name, type_letter<T>(), &value, sizeof(T));
    }
  }
  void operator()(const std::string& name, const std::vector<std::string>& texts);
  template <class... Ts>
  void operator()(const std::string& name, const std::variant<Ts...>& value) {
    std::visit([&](const auto& alternative) { (*this)(name, alternative); }, value);
  }

  /// For a record that older files lack.
  void optional(const std::string& name, const auto& value) { (*this)(name, value); }

  /// Ends the file, which appears when the result is committed.
  AtomicFile& finish();

 private:
  void record(const std::string& name, char letter, const void* values, std::size_t size);

  AtomicFile file_;
  Checksum checksum_;
};

class Reader {
 public:
  /// Verifies the whole file first, and throws Damaged.
  explicit Reader(const std::filesystem::path& file);

  /// The counterparts of Writer's. They throw InputError if the record is absent or of another type.
  template <class T>
  void operator()(const std::string& name, T& value) {
    const Record& record = find(name);
    if constexpr (requires { value.data(); }) {
      value.resize(record.size / sizeof(typename T::value_type));
      load(name, type_letter<T>(), value.data(), value.size() * sizeof(typename T::value_type));
    } else {
      load(name, type_letter<T>(), &value, sizeof(T));
    }
  }
  void operator()(const std::string& name, bool& truth);
  void operator()(const std::string& name, std::vector<std::string>& texts);
  template <class... Ts>
  void operator()(const std::string& name, std::variant<Ts...>& value) {
    ((find(name).letter == type_letter<Ts>() ? void(value.template emplace<Ts>()) : void()), ...);
    std::visit([&](auto& alternative) { (*this)(name, alternative); }, value);
  }

  /// Leaves `value` as it is if there is no such record.
  void optional(const std::string& name, auto& value) {
    if (records_.contains(name)) (*this)(name, value);
  }

  /// The rest of each name that starts with `prefix`.
  std::vector<std::string> names_after(const std::string& prefix) const;

 private:
  struct Record {
    char letter = 0;
    std::uint64_t offset = 0, size = 0;
  };

  const Record& find(const std::string& name) const;
  void load(const std::string& name, char letter, void* values, std::size_t size);
  void read(void* bytes, std::size_t size);
  std::uint64_t read_length();

  std::string name_;
  std::ifstream stream_;
  std::map<std::string, Record> records_;
};

}  // namespace tucana::records
