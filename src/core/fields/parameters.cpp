#include "core/fields/parameters.hpp"

#include <numbers>

#include "core/numbers.hpp"
#include "core/option.hpp"

namespace tucana {
namespace {

/// The size of the unit `name` in the stars' units.
double unit_in(std::string_view name, Dimension dimension, const Units& units) {
  return Quantity{1, dimension, parse_unit(name, dimension)}.in(units);
}

double angle_unit(std::string_view suffix, double value) {
  const std::string name = lower_case(suffix);
  if (name == "deg" || name == "°") return std::numbers::pi / 180;
  if (name == "rad" || (name.empty() && value == 0)) return 1;
  throw InputError("an angle needs the unit deg or rad, as in 25deg");
}

/// Reads `km/s/kpc` or `/Myr`, in radians.
double frequency_unit(std::string_view suffix, const Units& units) {
  const std::size_t slash = suffix.rfind('/');
  if (slash != std::string_view::npos) {
    const std::string_view above = trimmed(suffix.substr(0, slash)), below = suffix.substr(slash + 1);
    if (above.empty() || above == "rad") return 1 / unit_in(below, Dimension::time, units);
    if (find_unit(above, Dimension::speed))
      return unit_in(above, Dimension::speed, units) / unit_in(below, Dimension::length, units);
  }
  throw InputError("'{}' is not a unit of angular speed; use km/s/kpc or rad/Myr", suffix);
}

/// Reads `Msun/pc3` or `Msun/pc^3`.
double density_unit(std::string_view suffix, const Units& units) {
  const auto parts = split(suffix, '/');
  if (parts.size() != 2 || !parts[1].ends_with('3'))
    throw InputError("'{}' is not a unit of density; use one like Msun/pc3", suffix);
  const std::string_view length = parts[1].substr(0, parts[1].size() - (parts[1].ends_with("^3") ? 2 : 1));
  return unit_in(parts[0], Dimension::mass, units) / cube(unit_in(length, Dimension::length, units));
}

/// Reads `(km/s)^2`.
double speed_squared_unit(std::string_view suffix, const Units& units) {
  if (!suffix.starts_with('(') || !suffix.ends_with(")^2"))
    throw InputError("'{}' is not a speed squared; use one like (km/s)^2, or no unit", suffix);
  return std::pow(unit_in(suffix.substr(1, suffix.size() - 4), Dimension::speed, units), 2);
}

double parse_measure(std::string_view text, Measure measure, const Units& units) {
  switch (measure) {
    case Measure::number:
      return parse_real(text);
    case Measure::mass:
      return parse_quantity(text, Dimension::mass, units);
    case Measure::length:
      return parse_quantity(text, Dimension::length, units);
    case Measure::speed:
      return parse_quantity(text, Dimension::speed, units);
    case Measure::time:
      return parse_quantity(text, Dimension::time, units);
    default:
      break;
  }
  const auto [number, rest] = leading_number(text);
  const double value = parse_real(number ? text.substr(0, text.size() - rest.size()) : text);
  const std::string_view suffix = trimmed(rest);
  if (measure == Measure::angle) return value * angle_unit(suffix, value);
  if (suffix.empty()) return value;
  if (measure == Measure::frequency) return value * frequency_unit(suffix, units);
  return value *
         (measure == Measure::density ? density_unit(suffix, units) : speed_squared_unit(suffix, units));
}

}  // namespace

FieldParameters::FieldParameters(std::string name, std::string_view settings,
                                 const std::vector<std::string>& required,
                                 const std::vector<std::string>& optional, const Units& units)
    : name_(std::move(name)), units_(units) {
  const std::string usage =
      required.empty() ? name_ : fmt::format("{}:{}=...", name_, join(required, "=...,"));
  for (const std::string_view setting : split(settings, ',')) {
    if (setting.empty()) continue;
    const std::size_t equals = setting.find('=');
    const std::string key = lower_case(trimmed(setting.substr(0, equals)));
    if (equals == std::string_view::npos ||
        std::ranges::count(required, key) + std::ranges::count(optional, key) == 0) {
      throw InputError("'{}' is not a parameter with its value; write {}{}", setting, usage,
                       optional.empty() ? "" : ", and perhaps " + join(optional, ", "));
    }
    if (!texts_.emplace(key, trimmed(setting.substr(equals + 1))).second)
      throw InputError("{} of {} is given twice", key, name_);
  }
  for (const std::string& key : required) {
    if (!has(key)) throw InputError("{} is missing; write {}", key, usage);
  }
}

std::optional<double> FieldParameters::find(const std::string& key, Measure measure, Sign sign) const {
  if (!has(key)) return {};
  return naming_option(key + " of " + name_, [&] {
    const double value = parse_measure(text(key), measure, units_);
    if (sign == Sign::positive && value <= 0) throw InputError("{} is not above 0", text(key));
    if (sign == Sign::not_negative && value < 0) throw InputError("{} is below 0", text(key));
    if (value != 0 && !std::isnormal(value * value)) throw InputError("{} is out of range", text(key));
    return value;
  });
}

shared::Ramp FieldParameters::ramp(const std::string& key) const {
  if (!has(key)) return {};
  return naming_option(key + " of " + name_, [&] {
    const std::string_view both = text(key);
    const std::size_t dots = both.find("..");
    if (dots == std::string_view::npos) throw InputError("'{}' is not two times, as in 0..500Myr", both);
    const Quantity start = Quantity::parse(both.substr(0, dots), Dimension::time);
    const Quantity end = Quantity::parse(both.substr(dots + 2), Dimension::time);
    if (start.unit.has_value() != end.unit.has_value() && (start.unit ? end : start).value != 0)
      throw InputError("give a unit on both times, as in 100Myr..500Myr, or on neither");
    const shared::Ramp times{start.in(units_), end.in(units_)};
    const double duration = times.end - times.start;
    if (duration <= 0) throw InputError("the first time must be before the second");
    if (!std::isnormal(duration * duration)) throw InputError("{} is out of range", both);
    return times;
  });
}

bool FieldParameters::says_yes(const std::string& key) const {
  return has(key) &&
         naming_option(key + " of " + name_, [&] { return parse_choice<bool>(text(key), "no|yes"); });
}

void FieldParameters::refuse(const std::string& key, std::string_view reason) const {
  throw InputError("{} of {}: {}", key, name_, reason);
}

}  // namespace tucana
