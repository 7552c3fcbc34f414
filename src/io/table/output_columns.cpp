#include "io/table/output_columns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "io/table/headings.hpp"

namespace tucana::table {
namespace {

using Reals = OutputColumn::Reals;

std::string extra_name(const Column& column, const StarTable& stars) {
  std::string name = column.name;
  std::ranges::replace_if(
      name, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  const bool hides_property = std::ranges::any_of(star_properties, [&](const StarProperty& property) {
    return !(stars.*property.values).empty() && is_named_after(column, property);
  });
  return could_claim_a_role(name) || hides_property ? "input_" + name : name;
}

bool has_only_standard_words(std::string unit, const UnitExpression& expression) {
  std::ranges::replace_if(
      unit, [](char c) { return std::string_view("/.*^+-0123456789").find(c) != std::string_view::npos; },
      ' ');
  return std::ranges::all_of(split(unit, ' '), [&](std::string_view word) {
    return word.empty() || std::ranges::any_of(expression.terms, [&](const UnitExpression::Term& term) {
             return term.symbol->fits_name == word;
           });
  });
}

}  // namespace

bool OutputColumn::needs_unsigned(std::size_t rows) const {
  const auto* const ids = std::get_if<const std::uint64_t*>(&values);
  return ids != nullptr &&
         !std::all_of(*ids, *ids + rows, [](std::uint64_t id) { return std::in_range<std::int64_t>(id); });
}

std::vector<OutputColumn> output_columns(const StarTable& stars) {
  std::vector<OutputColumn> columns{{std::string(role_names[index(Role::id)]), "", stars.id.data()}};
  const auto add = [&](std::size_t role, Reals values) {
    const Units& units = stars.units;
    columns.push_back({std::string(role_names[role]),
                       units.is_nbody() ? units.name() : units.name(dimension(static_cast<Role>(role))),
                       values});
  };
  const auto add_components = [&](Role first, const std::vector<Vec3>& vectors) {
    static_assert(sizeof(Vec3) == 3 * sizeof(double));
    const auto* const numbers = reinterpret_cast<const double*>(vectors.data());
    for (std::size_t axis = 0; axis < 3; ++axis) add(index(first) + axis, {numbers + axis, 3});
  };
  add(index(Role::m), {stars.mass.data()});
  add_components(Role::x, stars.position);
  add_components(Role::vx, stars.velocity);
  for (const StarProperty& property : star_properties) {
    const std::vector<double>& values = stars.*property.values;
    if (values.empty()) continue;
    columns.push_back({std::string(property.name), unit_name(property, stars.units),
                       Reals{values.data(), 1, property.is_whole}});
  }
  for (const Column& column : stars.extra) {
    const auto view = []<class T>(const std::vector<T>& list) -> OutputColumn::Values {
      if constexpr (std::is_same_v<T, double>) {
        return Reals{list.data()};
      } else {
        return list.data();
      }
    };
    columns.push_back({extra_name(column, stars), "", std::visit(view, column.values), true});
  }
  return columns;
}

std::vector<OutputColumn> output_columns_with_units(const StarTable& stars) {
  std::vector<OutputColumn> columns = output_columns(stars);
  std::set<std::string> names;
  for (OutputColumn& column : columns) {
    if (means_nbody(column.unit)) column.unit.clear();
    const auto [name, unit] = split_unit(column.name);
    const std::string bare(name);
    const bool ends_in_unit = column.name == fmt::format("{} [{}]", name, unit) && !name.empty() &&
                              unit.find_first_not_of("- ") != std::string_view::npos;
    if (ends_in_unit && !names.contains(bare) && !could_claim_a_role(bare)) {
      column.unit = unit;
      column.name = bare;
    }
    while (column.name.empty() || !names.insert(column.name).second) column.name += '_';
  }
  return columns;
}

StandardUnit standard_unit(const std::string& unit) {
  auto expression = parse_unit_expression(unit);
  if (!expression || expression->is_nbody()) return {1, unit};
  if (expression->factor == 1 && has_only_standard_words(unit, *expression)) return {1, unit};
  if (std::ranges::any_of(expression->terms, [](const auto& term) { return term.symbol->fits_name.empty(); }))
    expression = in_base_units(*expression);
  std::vector<std::string> words;
  for (const auto& [symbol, power] : expression->terms)
    words.push_back(power == 1 ? std::string(symbol->fits_name)
                               : fmt::format("{}{}", symbol->fits_name, power));
  return {expression->factor, join(words, " ")};
}

}  // namespace tucana::table
