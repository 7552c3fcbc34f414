#include "output/record_file.hpp"

#include <xxhash.h>

#include <bit>

namespace tucana::records {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t length_size = sizeof(std::uint64_t);
/// By the index of a State::Array.
constexpr std::string_view type_letters = "d841";

std::string bytes_of(std::uint64_t length) { return {reinterpret_cast<const char*>(&length), length_size}; }

State::Array empty_array(char letter) {
  if (letter == 'd') return std::vector<double>();
  if (letter == '8') return std::vector<std::int64_t>();
  if (letter == '4') return std::vector<std::int32_t>();
  return std::string();
}

}  // namespace

Checksum::Checksum() : state_(XXH3_createState(), XXH3_freeState) { XXH3_64bits_reset(state_.get()); }
void Checksum::add(std::string_view bytes) { XXH3_64bits_update(state_.get(), bytes.data(), bytes.size()); }
std::uint64_t Checksum::value() const { return XXH3_64bits_digest(state_.get()); }

void Writer::write(const State& state, const std::string& prefix) {
  std::string waiting;  // small records are passed on together
  const auto pass_on = [&](std::string_view bytes) {
    checksum_.add(bytes);
    sink_(bytes);
  };
  for (const auto& [name, array] : state.arrays) {
    const std::span bytes =
        std::visit([](const auto& values) { return std::as_bytes(std::span(values)); }, array);
    const std::string_view values(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    waiting.append(bytes_of(prefix.size() + name.size())).append(prefix).append(name);
    waiting.append(1, type_letters[array.index()]).append(bytes_of(values.size()));
    if (values.size() < 1 << 16) {
      waiting += values;
    } else {
      pass_on(std::exchange(waiting, {}));
      pass_on(values);
    }
  }
  pass_on(waiting);
}

void Writer::finish() { sink_(bytes_of(checksum_.value())); }

State read(std::istream& stream, const std::string& name) {
  const std::streampos start = stream.tellg();
  auto left = static_cast<std::uint64_t>(stream.seekg(0, std::ios::end).tellg() - start);
  stream.seekg(start);
  Checksum checksum;
  const auto require = [&](bool holds) {
    if (!holds) throw Damaged("{} is damaged: its checksum does not match", name);
  };
  const auto read_bytes = [&](void* bytes, std::uint64_t size) {
    require(size <= left && stream.read(static_cast<char*>(bytes), static_cast<std::streamsize>(size)));
    checksum.add({static_cast<const char*>(bytes), size});
    left -= size;
  };
  const auto read_list = [&](auto& values) {
    std::uint64_t size = 0;
    read_bytes(&size, length_size);
    require(size <= left && size % sizeof values[0] == 0);
    values.resize(size / sizeof values[0]);
    read_bytes(values.data(), size);
  };

  State state;
  while (left > length_size) {
    std::string key;
    char letter = 0;
    read_list(key);
    read_bytes(&letter, 1);
    std::visit(read_list, state.arrays[key] = empty_array(letter));
  }
  const std::uint64_t expected = checksum.value();
  std::uint64_t stored = 0;
  read_bytes(&stored, length_size);
  require(stored == expected && !state.arrays.empty());
  return state;
}

}  // namespace tucana::records
