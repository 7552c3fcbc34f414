#include "io/text/cells.hpp"

#include <algorithm>
#include <charconv>
#include <limits>

#include "core/numbers.hpp"
#include "core/text.hpp"

namespace tucana::text {
namespace {

std::optional<double> to_c_number(std::string_view cell) {
  const auto [value, rest] = leading_number(cell);
  return rest.empty() ? value : std::nullopt;
}

std::string in_c_spelling(std::string_view cell) {
  std::string spelling(cell);
  for (char& c : spelling) {
    if (c == ',') c = '.';
    if (c == 'D' || c == 'd') c = 'e';
  }
  constexpr std::string_view typographic_minus = "\u2212";
  for (std::size_t at = 0; (at = spelling.find(typographic_minus)) != std::string::npos;) {
    spelling.replace(at, typographic_minus.size(), 1, '-');
  }
  // Fortran drops the letter before an exponent of three digits: 0.1-100.
  const std::size_t sign = spelling.find_last_of("+-");
  if (sign != std::string::npos && sign + 4 == spelling.size() && spelling.find('.') < sign &&
      spelling.find_first_of("eE") == std::string::npos) {
    spelling.insert(sign, 1, 'e');
  }
  return spelling;
}

template <class Integer>
std::optional<Integer> to_integer(std::string_view cell) {
  const char* const end = cell.data() + cell.size();
  Integer value = 0;
  const auto result = std::from_chars(cell.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return {};
  return value;
}

bool is_digits(std::string_view cell) {
  return !cell.empty() && std::ranges::all_of(cell, [](char c) { return c >= '0' && c <= '9'; });
}

bool has_leading_zero(std::string_view cell) { return cell.size() > 1 && cell[0] == '0' && is_digits(cell); }

template <class T, class Convert>
std::optional<std::vector<T>> convert_all(std::span<const std::string_view> cells, Convert convert) {
  std::vector<T> values;
  values.reserve(cells.size());
  for (const std::string_view cell : cells) {
    const std::optional<T> value = has_leading_zero(cell) ? std::nullopt : convert(cell);
    if (!value) return {};
    values.push_back(*value);
  }
  return values;
}

bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  return text.find_first_of("\t\r") == 0 || trimmed(text).find_first_of("=+-@") == 0 || to_number(text);
}

}  // namespace

std::optional<double> to_number(std::string_view cell) {
  if (const auto value = to_c_number(cell)) return value;
  constexpr std::size_t longest_number = 1000;
  return cell.size() <= longest_number ? to_c_number(in_c_spelling(cell)) : std::nullopt;
}

std::optional<std::uint64_t> to_whole_number(std::string_view cell) {
  if (const auto value = to_integer<std::uint64_t>(cell)) return value;
  return to_whole_number(to_number(cell).value_or(-1));
}

std::optional<std::uint64_t> to_whole_number(double value) {
  if (value >= 0 && value < 0x1p53 && value == std::floor(value)) return static_cast<std::uint64_t>(value);
  return {};
}

std::string_view unbracketed(std::string_view cell) {
  const bool enclosed =
      (cell.starts_with('[') && cell.ends_with(']')) || (cell.starts_with('(') && cell.ends_with(')'));
  return enclosed ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

Column::Values to_values(std::span<const std::string_view> cells) {
  if (auto integers = convert_all<std::int64_t>(cells, to_integer<std::int64_t>)) return std::move(*integers);
  const auto to_exact_number = [](std::string_view cell) -> std::optional<double> {
    if (cell.empty()) return std::numeric_limits<double>::quiet_NaN();
    const bool too_long = cell.size() > std::numeric_limits<double>::digits10 && is_digits(cell.substr(1));
    return too_long ? std::nullopt : to_number(cell);
  };
  if (auto numbers = convert_all<double>(cells, to_exact_number)) return std::move(*numbers);
  std::vector<std::string> texts(cells.size());
  std::ranges::transform(cells, texts.begin(), unguarded);
  return texts;
}

std::string guarded(std::string_view text) { return std::string(needs_guard(text) ? "'" : "").append(text); }

std::string_view unguarded(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

std::string excerpt(std::string_view cell) {
  std::size_t longest = 40;
  while (longest > 0 && longest < cell.size() && (cell[longest] & 0xC0) == 0x80)
    --longest;  // within a UTF-8 character
  std::string shown(cell.substr(0, longest));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return cell.size() > longest ? shown + "..." : shown;
}

}  // namespace tucana::text
