#include "pictures/view/settings.hpp"

#include "core/numbers.hpp"

namespace tucana::view {
namespace {

using Typed = const std::string&;

constexpr const char* colouring_names = "mass|speed|binary|temperature";

Size parse_size(Typed text) {
  constexpr std::uint64_t least = 16, most = 8192;
  const std::string lowered = lower_case(text);
  const auto sides = split(lowered, 'x');
  if (sides.size() != 2) throw InputError("'{}' is not a width and height like 1920x1080", text);
  const auto pixels = [&](std::string_view side) {
    const std::uint64_t count = parse_count(side);
    if (count < least || count > most)
      throw InputError("a side has {} to {} pixels, not {}", least, most, count);
    return static_cast<int>(count);
  };
  return {pixels(sides[0]), pixels(sides[1])};
}

Quantity parse_length(std::string_view text) { return Quantity::parse(text, Dimension::length); }

std::optional<std::array<Quantity, 3>> parse_centre(Typed text) {
  if (lower_case(text) == "density") return {};
  const auto parts = split(text, ',');
  if (parts.size() != 3) throw InputError("'{}' is neither 'density' nor a point like 0,0,0", text);
  return std::array{parse_length(parts[0]), parse_length(parts[1]), parse_length(parts[2])};
}

double parse_brightness(Typed text) {
  const double brightness = parse_real(text);
  if (brightness < least_brightness || brightness > greatest_brightness) {
    throw InputError("{} is not between {:g} and {:g}", text, least_brightness, greatest_brightness);
  }
  return brightness;
}

}  // namespace

Options options(Settings& s) {
  return {
      {"size", "WxH", fmt::format("In pixels (default {}x{})", s.size.width, s.size.height),
       [&s](Typed text) { s.size = parse_size(text); }},
      {"colour", colouring_names,
       "What colour and size show (default: the first of temperature, mass and speed that varies)",
       [&s](Typed text) { s.colouring = parse_choice<Colouring>(text, colouring_names); }},
      {"yaw", "DEGREES", "Move the eye from the z axis towards x (default 0)",
       [&s](Typed text) { s.yaw = parse_real(text); }},
      {"pitch", "DEGREES", "Then raise it towards y (default 0)",
       [&s](Typed text) { s.pitch = parse_real(text); }},
      {"span", "LENGTH", "What fits across the shorter side, like 10 or 10pc (default: the first snapshot)",
       [&s](Typed text) { s.span = Quantity::parse_positive(text, Dimension::length); }},
      {"centre", "density|X,Y,Z", "Follow the density centre (default), or look at a fixed point",
       [&s](Typed text) { s.centre = parse_centre(text); }},
      {"brightness", "X", "Multiplies the starlight (default 1)",
       [&s](Typed text) { s.brightness = parse_brightness(text); }},
  };
}

}  // namespace tucana::view
