#include "io/binary/records.hpp"

namespace tucana {

std::vector<double> reals_of(std::string_view bytes, std::size_t real_size) {
  if (real_size == sizeof(double)) return values_of<double>(bytes);
  const std::vector<float> floats = values_of<float>(bytes);
  return {floats.begin(), floats.end()};
}

std::vector<Vec3> vectors_of(std::span<const double> numbers) {
  std::vector<Vec3> vectors(numbers.size() / 3);
  for (std::size_t i = 0; i < vectors.size(); ++i)
    vectors[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
  return vectors;
}

std::string_view ByteCursor::take(std::size_t count) {
  if (count > rest_.size()) input_.fail("it is cut short");
  const std::string_view taken = rest_.substr(0, count);
  rest_.remove_prefix(count);
  return taken;
}

std::string_view ByteCursor::take_string() {
  const std::string_view text = take(rest_.find('\0'));
  take(1);
  return text;
}

std::string_view ByteCursor::take_record() {
  const auto length = take<std::uint32_t>();
  const std::string_view record = take(length);
  if (take<std::uint32_t>() != length) input_.fail("one of its Fortran records is damaged");
  return record;
}

bool starts_with_record(std::string_view bytes, std::uint32_t length) {
  const auto length_at = [&](std::size_t place) {
    return values_of<std::uint32_t>(bytes.substr(place, 4)).front();
  };
  return bytes.size() >= length + 8 && length_at(0) == length && length_at(4 + length) == length;
}

}  // namespace tucana
