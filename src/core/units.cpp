#include "core/units.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "core/numbers.hpp"
#include "core/text.hpp"
#include "core/unit_expression.hpp"

namespace tucana {
namespace {

using Dimension::length, Dimension::mass, Dimension::speed;

constexpr std::array<std::string_view, 4> dimension_names{"mass", "length", "speed", "time"};
constexpr std::array<std::string_view, 4> si_names{"kg", "m", "m/s", "s"};
constexpr std::array<UnitPowers, 4> dimension_powers{{{1}, {0, 1}, {0, 1, -1}, {0, 0, 1}}};

constexpr std::size_t index(Dimension dimension) { return static_cast<std::size_t>(dimension); }

std::optional<UnitExpression> find_expression(std::string_view text, Dimension dimension) {
  auto unit = parse_unit_expression(text);
  return unit && unit->powers() == dimension_powers[index(dimension)] ? unit : std::nullopt;
}

bool agree_to_rounding(double a, double b) { return std::abs(a / b - 1) < 1e-15; }

/// `Msun` or `km/s`; empty unless the unit is one symbol, or one over another.
std::string simple_name(const UnitExpression& unit) {
  const auto& terms = unit.terms;
  if (terms.size() == 1 && terms[0].power == 1) return std::string(terms[0].symbol->name);
  if (terms.size() != 2 || terms[0].power != 1 || terms[1].power != -1) return "";
  return fmt::format("{}/{}", terms[0].symbol->name, terms[1].symbol->name);
}

[[noreturn]] void refuse_unit(std::string_view text, Dimension dimension) {
  std::vector<std::string> known;
  if (dimension == speed) known.emplace_back("a length over a time, such as km/s, pc/Myr or au/yr");
  for (const UnitSymbol* symbol : unit_symbols(dimension_powers[index(dimension)]))
    known.emplace_back(symbol->name);
  throw InputError("'{}' is not a unit of {}; use {}", text, dimension_name(dimension), join(known, ", "));
}

}  // namespace

std::string_view dimension_name(Dimension dimension) { return dimension_names[index(dimension)]; }

std::optional<Unit> find_unit(std::string_view text, Dimension dimension) {
  const auto unit = find_expression(text, dimension);
  if (!unit || unit->is_nbody()) return {};
  const std::string name = simple_name(*unit);
  if (!name.empty() && unit->factor == 1) return Unit{name, unit->si()};
  if (name.empty() || name == si_names[index(dimension)]) return unit_of_size(unit->si(), dimension);
  return Unit{fmt::format("{}{}", unit->factor, name), unit->si()};
}

Unit parse_unit(std::string_view text, Dimension dimension) {
  if (const auto unit = find_unit(text, dimension)) return *unit;
  refuse_unit(text, dimension);
}

Unit unit_of_size(double size_in_si, Dimension dimension) {
  for (const UnitSymbol* symbol : unit_symbols(dimension_powers[index(dimension)])) {
    if (agree_to_rounding(symbol->si, size_in_si)) return {std::string(symbol->name), symbol->si};
  }
  if (dimension == speed) {
    for (const std::string_view name : {"km/s", "m/s", "cm/s", "pc/Myr", "au/yr", "au/day"}) {
      if (Unit unit = parse_unit(name, speed); agree_to_rounding(unit.si, size_in_si)) return unit;
    }
  }
  if (size_in_si <= 0 || !std::isnormal(size_in_si))
    throw InputError("{} cannot be the size of a unit of {}", size_in_si, dimension_name(dimension));
  const double rounded = leading_number(fmt::format("{:.15g}", size_in_si)).value.value_or(0);
  const double size = agree_to_rounding(rounded, size_in_si) ? rounded : size_in_si;
  return {fmt::format("{}{}", size, si_names[index(dimension)]), size};
}

std::optional<double> find_scale(std::string_view unit, Dimension dimension, const Units& units) {
  const auto found = find_expression(unit, dimension);
  if (!found || found->is_nbody() != units.is_nbody()) return {};
  const double target = units.is_nbody() ? 1 : units.si(dimension);
  // Twice the tolerance of unit_of_size, since a unit of time has the rounding of two others.
  return std::abs(found->si() / target - 1) < 2e-15 ? 1 : found->si() / target;
}

Units::Units()
    : base_{Unit{"", si::solar_mass}, Unit{"", si::parsec},
            Unit{"", std::sqrt(si::gravitational_constant * si::solar_mass / si::parsec)}},
      nbody_(true) {}

Units::Units(Unit mass_unit, Unit length_unit, Unit speed_unit, std::optional<double> stated_g)
    : base_{std::move(mass_unit), std::move(length_unit), std::move(speed_unit)},
      g_is_stated_(stated_g.has_value()),
      gravitational_constant_(
          stated_g.value_or(si::gravitational_constant * si(mass) / (si(length) * si(speed) * si(speed)))) {
  if (gravitational_constant_ <= 0 || !std::isnormal(gravitational_constant_)) {
    throw InputError("G would be {} in the units {}", gravitational_constant_, name());
  }
}

Units Units::parse(std::string_view text) {
  if (lower_case(trimmed(text)) == "nbody") return {};
  const auto parts = split(text, ',');
  const bool states_g = parts.size() == 4 && lower_case(parts[3]).starts_with("g=");
  if (parts.size() != 3 && !states_g) {
    throw InputError("'{}' is neither nbody nor mass,length,speed such as Msun,pc,km/s", text);
  }
  return {parse_unit(parts[0], mass), parse_unit(parts[1], length), parse_unit(parts[2], speed),
          states_g ? std::optional(parse_real(parts[3].substr(2))) : std::nullopt};
}

std::string Units::name() const {
  if (nbody_) return "nbody";
  return fmt::format("{},{},{}{}", name(mass), name(length), name(speed),
                     g_is_stated_ ? fmt::format(",G={}", gravitational_constant_) : "");
}

std::string Units::name(Dimension dimension) const {
  if (nbody_) return "";
  if (dimension != Dimension::time) return base_[index(dimension)].name;
  const std::string distance = name(length);
  const std::string pace = name(speed);
  if (pace.starts_with(distance + '/')) return pace.substr(distance.size() + 1);
  return fmt::format("{}/({})", distance, pace);
}

double Units::si(Dimension dimension) const {
  return dimension == Dimension::time ? si(length) / si(speed) : base_[index(dimension)].si;
}

Quantity Quantity::parse(std::string_view text, Dimension dimension) {
  text = trimmed(text);
  const auto [number, rest] = leading_number(text);
  const std::string_view digits = number ? text.substr(0, text.size() - rest.size()) : text,
                         suffix = trimmed(rest);
  Quantity quantity{parse_real(digits), dimension, find_unit(suffix, dimension)};
  if (!suffix.empty() && (!quantity.unit || leading_number(suffix).value)) refuse_unit(suffix, dimension);
  return quantity;
}

Quantity Quantity::parse_positive(std::string_view text, Dimension dimension) {
  Quantity quantity = parse(text, dimension);
  if (quantity.value <= 0) throw InputError("{} is not above 0", text);
  return quantity;
}

Quantity Quantity::parse_distance(std::string_view text) {
  Quantity distance = parse(text, length);
  if (distance.value < 0) throw InputError("{} is below 0", text);
  return distance;
}

double Quantity::in(const Units& units) const {
  if (!unit) return value;
  if (units.is_nbody()) {
    throw InputError(
        "{}{} needs physical units, but the stars are in N-body units; drop the suffix, or say "
        "what units the stars are in",
        value, unit->name);
  }
  const double converted =
      unit->name == units.name(dimension) ? value : value * (unit->si / units.si(dimension));
  if (!std::isfinite(converted)) throw InputError("{}{} is too large", value, unit->name);
  return converted;
}

}  // namespace tucana
