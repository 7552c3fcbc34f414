#include "models/options.hpp"

#include "core/errors.hpp"
#include "core/fields/parameters.hpp"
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
constexpr std::string_view binary_laws = "log-uniform|kroupa|sana|kroupa-sana|raghavan|duquennoy-mayor|moe";
constexpr std::string_view answers = "no|yes";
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

Range parse_masses(std::string_view low, std::string_view high) {
  const Range range{parse_astronomical(low, Dimension::mass), parse_astronomical(high, Dimension::mass)};
  if (range.low > range.high) throw InputError("the first mass must be below the second, or equal to it");
  return range;
}

Range parse_mass_range(Text text) {
  const auto [low, high] = two_values(text);
  return parse_masses(low, high);
}

double parse_slope(std::string_view text) { return within(parse_real(text), -8, 8); }

/// A name, or slopes with the masses between them at which they change.
void set_imf(ModelSettings& settings, Text text) {
  settings.custom_imf.clear();
  if (!leading_number(text).value) {
    settings.imf = parse_choice<Imf>(text, imfs);
    return;
  }
  const auto values = split(text, ',');
  if (values.size() % 2 == 0)
    throw InputError("'{}' does not end in a slope; write slopes and masses in turn, as in 1.3,0.5Msun,2.3",
                     text);
  for (std::size_t k = 0; k < values.size(); k += 2) {
    const double end = k + 1 < values.size() ? parse_astronomical(values[k + 1], Dimension::mass) : HUGE_VAL;
    if (k > 0 && end <= settings.custom_imf.back().end)
      throw InputError("the masses between the slopes must rise");
    settings.custom_imf.push_back({parse_slope(values[k]), end});
  }
  settings.imf = Imf::custom;
}

std::string imf_text(const ModelSettings& settings) {
  if (settings.imf != Imf::custom) return choice_name(settings.imf, imfs);
  std::string text;
  for (const auto [alpha, end] : settings.custom_imf)
    text += std::isfinite(end) ? fmt::format("{},{}Msun,", alpha, end) : fmt::format("{}", alpha);
  return text;
}

Population parse_population(std::string_view text) {
  const std::size_t colon = text.find(':');
  Population population{.name = std::string(trimmed(text.substr(0, colon)))};
  const std::string& name = population.name;
  if (colon == std::string_view::npos || name.empty() ||
      std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos) {
    throw InputError("'{}' does not start with a name and a colon, as in black-holes:n=50,mass=20Msun", text);
  }
  const FieldParameters given(name, text.substr(colon + 1), {"n", "mass"}, {"slope", "size", "type"},
                              Units::astronomical());
  population.n = parse_count(given.text("n"));
  if (population.n < 1 || population.n > most_model_stars)
    given.refuse("n", fmt::format("it must be from 1 to {}", most_model_stars));
  const std::string_view masses = given.text("mass");
  const std::size_t dots = masses.find("..");
  population.masses =
      parse_masses(masses.substr(0, dots), dots == std::string_view::npos ? masses : masses.substr(dots + 2));
  if (given.has("slope") && dots == std::string_view::npos)
    given.refuse("slope", "it needs a range, like mass=10..40");
  if (given.has("slope")) population.alpha = parse_slope(given.text("slope"));
  if (given.has("size")) population.size = within(parse_real(given.text("size")), 0.01, 100);
  if (given.has("type")) population.type = parse_count(given.text("type"));
  if (population.type > 14) given.refuse("type", "stellar types run from 0 to 14");
  return population;
}

void set_populations(ModelSettings& settings, Text text) {
  settings.populations.clear();
  for (const std::string_view line : split(text, '\n')) {
    const Population population = parse_population(line);
    if (population.name == "main" || population.name == "central" ||
        std::ranges::count(settings.populations, population.name, &Population::name) > 0) {
      throw InputError("the name {} is taken", population.name);
    }
    settings.populations.push_back(population);
  }
}

Value populations_text(const ModelSettings& settings) {
  std::vector<std::string> lines;
  lines.reserve(settings.populations.size());
  for (const auto& [name, n, masses, alpha, size, type] : settings.populations)
    lines.push_back(fmt::format("{}:n={},mass={}Msun..{}Msun,slope={},size={},type={}", name, n, masses.low,
                                masses.high, alpha, size, type));
  return lines.empty() ? Value() : join(lines, "\n");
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

/// The row of a pure number from `low` to `high` that has no default.
Option number_option(std::string name, std::string label, std::string help, std::optional<double>& value,
                     double low, double high) {
  return {std::move(name), std::move(label), std::move(help),
          [&value, low, high](Text text) { value = within(parse_real(text), low, high); },
          [&value] { return if_given(value); }};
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
      number_option("truncation", "G",
                    "Of a king model, from 0 to 3.5: 0 is Woolley's, 1 King's (default), 2 Wilson's",
                    s.truncation, 0, 3.5),
      number_option("anisotropy-radius", "RA",
                    "Orbits turn radial beyond this many scale radii, or King radii", s.anisotropy_radius,
                    0.01, 1e6),
      number_option("equipartition", "DELTA", "A king model whose speeds go as mass^-DELTA, from 0 to 0.5",
                    s.equipartition, 0, 0.5),
      number_option("rotation", "S",
                    "Share of the retrograde orbits that are reversed, from -1 (clockwise) to 1", s.rotation,
                    -1, 1),
      {"virial-ratio", "Q", "Kinetic over potential energy: 0 is cold, 0.5 is equilibrium (default)",
       [&](Text text) { s.virial_ratio = within(parse_real(text), 0, 1000); },
       [&] { return shown(s.virial_ratio); }},
      {"imf", "NAME",
       "Stellar masses: equal (default), salpeter, kroupa, or slopes and breaks like 1.3,0.5Msun,2.3",
       [&](Text text) { set_imf(s, text); }, [&] { return imf_text(s); }},
      {"mass-range", "LO,HI", "Limits of the IMF in Msun (default 0.08,100; for salpeter 0.1,100)",
       [&](Text text) { s.mass_range = parse_mass_range(text); },
       [&] { return shown(s.solar_masses(), s.imf != Imf::equal); }},
      {"binary-fraction", "F", "Share of the stars that are in pairs (default 0)",
       [&](Text text) { s.binary_fraction = within(parse_real(text), 0, 1); },
       [&] { return shown(s.binary_fraction, s.binary_fraction > 0); }},
      number_option("binary-systems", "F",
                    "Share of the systems that are pairs, in place of --binary-fraction", s.binary_systems, 0,
                    1),
      {"binary-distribution", "NAME",
       "Orbits and mass ratios: log-uniform (default), kroupa, sana, kroupa-sana, raghavan, duquennoy-mayor, "
       "or "
       "moe, which has triples and sets its own fraction",
       [&](Text text) { s.binary_distribution = parse_choice<BinaryLaw>(text, binary_laws); },
       [&] { return shown(choice_name(s.binary_law(), binary_laws), s.binary_distribution.has_value()); }},
      {"eigenevolution", "yes|no",
       "Kroupa's close pairs circularise and gain mass before the run (default no)",
       [&](Text text) { s.eigenevolution = parse_choice<bool>(text, answers); },
       [&] {
         return shown(choice_name(s.eigenevolution.value_or(false), answers), s.eigenevolution.has_value());
       }},
      {"binary-axes", "LO,HI",
       "Range of semi-major axes, like 1e-7,1e-5 or 1au,100au (default 1e-5 to 1e-3 of the cluster's "
       "size; if observed, up to 0.1)",
       [&](Text text) { s.binary_axes = parse_axes(text); },
       [&] {
         const bool is_known = s.has_binaries() && (s.binary_axes || !s.is_sized_by_tide());
         return shown(s.semi_major_axes(), is_known, s.units().name(Dimension::length));
       }},
      {"binary-eccentricity", "NAME", "Eccentricities: thermal (default), uniform or circular",
       [&](Text text) { s.binary_eccentricity = parse_choice<Eccentricities>(text, eccentricities); },
       [&] {
         return shown(choice_name(s.eccentricities(), eccentricities),
                      s.has_binaries() && s.binary_law() == BinaryLaw::log_uniform);
       }},
      number_option("segregation", "S",
                    "Mass segregation, from 0 (none) to 1 (the heaviest stars are the most bound)",
                    s.segregation, 0, 1),
      number_option("fractal-dimension", "D", "Substructure, from 1 to 3: 1.6 is very clumpy, 3 is smooth",
                    s.fractal_dimension, 1, 3),
      {"black-hole", "M", "Adds a central mass: a share of the total like 0.01, or if physical like 1000Msun",
       [&](Text text) { s.black_hole = parse_positive(text, Dimension::mass); },
       [&] { return shown(s.black_hole_mass(), s.black_hole.has_value(), s.units().name(Dimension::mass)); }},
      {.name = "population",
       .label = "NAME:n=N,mass=M[..M][,slope=A][,size=S][,type=K]",
       .help = "Adds stars such as black holes, with S times the main scale radius; may be repeated",
       .set = [&](Text text) { set_populations(s, text); },
       .get = [&] { return populations_text(s); },
       .repeatable = true},
      {"half-mass-radius", "R", "Like 2pc: makes the model physical, in Msun,pc,km/s; needs --imf or --mass",
       [&](Text text) { s.half_mass_radius = parse_astronomical(text, Dimension::length); },
       [&] { return if_given(s.half_mass_radius, "pc"); }},
      number_option("roche-filling", "F",
                    "In place of a radius: the model's edge over its tidal radius in --field",
                    s.roche_filling, 1e-3, 10),
      number_option("half-mass-filling", "F",
                    "In place of a radius: the half-mass radius over that tidal radius", s.half_mass_filling,
                    1e-4, 10),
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
