#include "models/options.hpp"

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"

namespace tucana {
namespace {

using Text = const std::string&;
using Value = std::optional<std::string>;

// In the order of their enumerations.
constexpr std::string_view profiles = "plummer|king|uniform|dehnen";
constexpr std::string_view imfs = "equal|salpeter|kroupa";
constexpr std::string_view eccentricities = "thermal|uniform|circular";
constexpr std::string_view scalings = "auto|exact";

template <class Enum>
std::string choice_name(Enum choice, std::string_view choices) {
  return std::string(split(choices, '|')[static_cast<std::size_t>(choice)]);
}

double within(double value, double low, double high, std::string_view unit = "") {
  if (value < low || value > high) throw InputError("{}{} is not from {:g} to {:g}", value, unit, low, high);
  return value;
}

/// In Msun or pc. The limits only keep the arithmetic from overflowing.
double parse_astronomical(std::string_view text, Dimension dimension) {
  const Units units = Units::astronomical();
  return within(parse_quantity(text, dimension, units), 1e-15, 1e15, units.name(dimension));
}

Quantity parse_positive(std::string_view text, Dimension dimension) {
  parse_astronomical(text, dimension);
  return Quantity::parse(text, dimension);
}

std::pair<std::string_view, std::string_view> two_values(Text text) {
  const auto parts = split(text, ',');
  if (parts.size() != 2) throw InputError("'{}' is not two values with a comma between", text);
  return {parts[0], parts[1]};
}

Range parse_mass_range(Text text) {
  const auto [low, high] = two_values(text);
  const Range range{parse_astronomical(low, Dimension::mass), parse_astronomical(high, Dimension::mass)};
  if (range.low >= range.high) throw InputError("the first mass must be below the second");
  return range;
}

QuantityRange parse_axes(Text text) {
  const auto [low, high] = two_values(text);
  QuantityRange range{parse_positive(low, Dimension::length), parse_positive(high, Dimension::length)};
  if (range.low.unit.has_value() != range.high.unit.has_value()) {
    throw InputError("give a unit on both values, as in 1au,100au, or on neither");
  }
  return range;
}

std::size_t parse_stars(Text text) {
  const std::uint64_t n = parse_count(text);
  if (n < 2 || n > most_model_stars) throw InputError("a model has from 2 to {} stars", most_model_stars);
  return n;
}

template <class Number>
Value shown(Number number, bool in_force = true, std::string_view unit = "") {
  return in_force ? Value(fmt::format("{}{}", number, unit)) : std::nullopt;
}

Value shown(Range range, bool in_force, std::string_view unit = "") {
  return in_force ? Value(fmt::format("{0}{2},{1}{2}", range.low, range.high, unit)) : std::nullopt;
}

Value if_given(std::optional<double> number, std::string_view unit = "") {
  return shown(number.value_or(0), number.has_value(), unit);
}

}  // namespace

Option profile_option(ModelSettings& settings) {
  return {"model", std::string(profiles), "The density profile: plummer, king, uniform or dehnen",
          [&](Text text) { settings.profile = parse_choice<Profile>(text, profiles); },
          [&] { return choice_name(settings.profile, profiles); }};
}

Options model_options(ModelSettings& settings) {
  auto& s = settings;
  return {
      {"n", "N", "Number of stars, counting both stars of a pair",
       [&](Text text) { s.n = parse_stars(text); }, [&] { return shown(s.n, s.n > 0); }},
      {"seed", "S", "Seed of the random numbers (default 1)", [&](Text text) { s.seed = parse_count(text); },
       [&] { return shown(s.seed); }},
      {"w0", "W0", "Central potential of a king model, from 0.1 to 20 (default 6)",
       [&](Text text) { s.w0 = within(parse_real(text), 0.1, 20); },
       [&] { return shown(s.king_w0(), s.profile == Profile::king); }},
      {"gamma", "G", "Inner slope of a dehnen model, from 0 to 2.4 (default 1: Hernquist)",
       [&](Text text) { s.gamma = within(parse_real(text), 0, 2.4); },
       [&] { return shown(s.dehnen_gamma(), s.profile == Profile::dehnen); }},
      {"virial-ratio", "Q", "Kinetic over potential energy: 0 is cold, 0.5 is equilibrium (default)",
       [&](Text text) { s.virial_ratio = within(parse_real(text), 0, 1000); },
       [&] { return shown(s.virial_ratio); }},
      {"imf", "NAME", "Stellar masses: equal (default), salpeter or kroupa",
       [&](Text text) { s.imf = parse_choice<Imf>(text, imfs); }, [&] { return choice_name(s.imf, imfs); }},
      {"mass-range", "LO,HI", "Limits of the IMF in Msun (default 0.08,100; for salpeter 0.1,100)",
       [&](Text text) { s.mass_range = parse_mass_range(text); },
       [&] { return shown(s.solar_masses(), s.imf != Imf::equal); }},
      {"binary-fraction", "F", "Share of the stars that are in pairs (default 0)",
       [&](Text text) { s.binary_fraction = within(parse_real(text), 0, 1); },
       [&] { return shown(s.binary_fraction, s.binary_fraction > 0); }},
      {"binary-axes", "LO,HI",
       "Semi-major axes, log-uniform, like 1e-7,1e-5 or 1au,100au (default 1e-5 to 1e-3 of the cluster's "
       "size)",
       [&](Text text) { s.binary_axes = parse_axes(text); },
       [&] { return shown(s.semi_major_axes(), s.binary_fraction > 0, s.units().name(Dimension::length)); }},
      {"binary-eccentricity", "NAME", "Eccentricities: thermal (default), uniform or circular",
       [&](Text text) { s.binary_eccentricity = parse_choice<Eccentricities>(text, eccentricities); },
       [&] { return shown(choice_name(s.eccentricities(), eccentricities), s.binary_fraction > 0); }},
      {"segregation", "S", "Mass segregation, from 0 (none) to 1 (the heaviest stars are the most bound)",
       [&](Text text) { s.segregation = within(parse_real(text), 0, 1); },
       [&] { return if_given(s.segregation); }},
      {"fractal-dimension", "D", "Substructure, from 1 to 3: 1.6 is very clumpy, 3 is smooth",
       [&](Text text) { s.fractal_dimension = within(parse_real(text), 1, 3); },
       [&] { return if_given(s.fractal_dimension); }},
      {"black-hole", "M", "Adds a central mass: a share of the total like 0.01, or if physical like 1000Msun",
       [&](Text text) { s.black_hole = parse_positive(text, Dimension::mass); },
       [&] { return shown(s.black_hole_mass(), s.black_hole.has_value(), s.units().name(Dimension::mass)); }},
      {"half-mass-radius", "R", "Like 2pc: makes the model physical, in Msun,pc,km/s; needs --imf or --mass",
       [&](Text text) { s.half_mass_radius = parse_astronomical(text, Dimension::length); },
       [&] { return if_given(s.half_mass_radius, "pc"); }},
      {"mass", "M", "Total mass of the stars, like 1e4Msun; with an --imf it takes the place of -n",
       [&](Text text) { s.mass = parse_astronomical(text, Dimension::mass); },
       [&] { return if_given(s.mass, "Msun"); }},
      {"scaling", "HOW",
       "auto (default) estimates a large model's energy from a sample; exact sums all pairs",
       [&](Text text) { s.scaling = parse_choice<Scaling>(text, scalings); },
       [&] { return choice_name(s.scaling, scalings); }},
  };
}

}  // namespace tucana
