#include "io/properties.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "io/text/column_names.hpp"

namespace tucana {
namespace {

/// What takes numbers in `unit` to those of the property; nothing if the unit does not suit it.
std::optional<double> scale_from(std::string_view unit, const StarProperty& property, const Units& units) {
  if (unit.empty() || unit == unit_name(property, units)) return 1;
  if (!property.dimension || units.is_nbody()) return {};
  const auto found = find_unit(unit, *property.dimension);
  return found ? std::optional(found->si / units.si(*property.dimension)) : std::nullopt;
}

std::optional<std::vector<double>> as_property(const Column& column, const StarProperty& property,
                                               const Units& units) {
  const std::string_view text = column.name;
  const std::size_t bracket = std::min(text.find('['), text.size());
  const std::string_view name = trimmed(text.substr(0, bracket));
  if (lower_case(name) != property.name && name != property.dataset) return {};
  const auto scale = scale_from(text::unbracketed(text.substr(bracket)), property, units);
  if (!scale) return {};

  std::vector<double> values;
  if (const auto* reals = std::get_if<std::vector<double>>(&column.values)) values = *reals;
  if (const auto* integers = std::get_if<std::vector<std::int64_t>>(&column.values))
    values.assign(integers->begin(), integers->end());
  for (double& value : values) value *= *scale;
  const auto suits = [&](double value) {
    return std::isfinite(value) && (value >= 0 || property.is_signed) &&
           (!property.is_whole || (value == std::floor(value) && std::abs(value) < 0x1p31));
  };
  if (values.empty() || !std::ranges::all_of(values, suits)) return {};
  return values;
}

}  // namespace

std::string unit_name(const StarProperty& property, const Units& units) {
  if (!property.dimension) return std::string(property.fixed_unit);
  return units.is_nbody() ? units.name() : units.name(*property.dimension);
}

void adopt_properties(StarTable& stars) {
  for (const StarProperty& property : star_properties) {
    std::vector<double>& values = stars.*property.values;
    for (auto column = stars.extra.begin(); values.empty() && column != stars.extra.end(); ++column) {
      if (auto found = as_property(*column, property, stars.units)) {
        values = std::move(*found);
        stars.extra.erase(column);
        break;
      }
    }
  }
}

}  // namespace tucana
