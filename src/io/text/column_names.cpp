#include "io/text/column_names.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"

namespace tucana::text {
namespace {

enum Fit { unknown_unit, unit_in_suffix, other_case, alias, exact };

/// In lower case, and without the marks that only set words apart.
std::string squeezed(std::string_view name) {
  std::string letters = lower_case(name);
  std::erase_if(letters, [](char c) { return c == '_' || c == ' ' || c == '-'; });
  return letters;
}

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, name) != list.end();
}

Role role_named(std::string_view text) {
  const std::string name = squeezed(text);
  if (is_one_of(name, {"m", "mass"})) return Role::m;
  if (is_one_of(name, {"id", "index", "particleid", "bodyid", "starid"})) return Role::id;
  if (is_one_of(name, {"t", "time"})) return Role::t;
  if (name == "radius") return Role::radius;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const char letter = "xyz"[axis];
    const std::string_view before =
        name.ends_with(letter) ? std::string_view(name).substr(0, name.size() - 1) : "?";
    const std::string_view after = name.starts_with(letter) ? std::string_view(name).substr(1) : "?";
    if (is_one_of(before, {"", "r", "pos", "position"}) || is_one_of(after, {"pos", "position"})) {
      return static_cast<Role>(index(Role::x) + axis);
    }
    if (is_one_of(before, {"v", "vel", "velocity"}) || is_one_of(after, {"vel", "velocity"})) {
      return static_cast<Role>(index(Role::vx) + axis);
    }
  }
  return Role::extra;
}

/// `x_pc`, `x/pc`, `vx_km_s` or `mass Msun`.
ColumnName with_unit_in_suffix(std::string_view text) {
  constexpr std::size_t longest_name = 16;
  for (std::size_t cut = text.find_first_of("_ /"); cut < longest_name;
       cut = text.find_first_of("_ /", cut + 1)) {
    const Role role = role_named(text.substr(0, cut));
    std::string unit(trimmed(text.substr(cut + 1)));
    if (!is_unit_for(role, unit)) std::ranges::replace(unit, '_', '/');
    if (is_unit_for(role, unit)) return {std::string(text), role, unit, unit_in_suffix};
  }
  return {std::string(text)};
}

}  // namespace

Dimension dimension(Role role) {
  if (role == Role::m) return Dimension::mass;
  if (role == Role::t) return Dimension::time;
  return role >= Role::vx && role <= Role::vz ? Dimension::speed : Dimension::length;
}

ColumnName parse_column_name(std::string_view text) {
  const std::size_t bracket = text.ends_with(']')   ? text.rfind('[')
                              : text.ends_with(')') ? text.rfind('(')
                                                    : std::string_view::npos;
  std::string_view name = text.substr(0, bracket);
  name = name.substr(0, name.find_last_not_of("_ ") + 1);
  const Role role = role_named(name);
  if (role == Role::extra) return with_unit_in_suffix(text);

  const Fit fit = name == role_names[index(role)] ? exact : name == lower_case(name) ? alias : other_case;
  if (bracket == std::string_view::npos || role == Role::id) return {std::string(text), role, "", fit};
  const std::string unit(unbracketed(text.substr(bracket)));
  if (unit.empty() || is_unit_for(role, unit)) return {std::string(text), role, unit, fit};
  return {std::string(text), index(role) < needed_roles ? role : Role::extra, unit, unknown_unit};
}

ColumnNames parse_column_list(std::string_view list) {
  ColumnNames names;
  for (const std::string_view name : split(list, ',')) {
    names.push_back(name.empty() || name == "skip" ? ColumnName{"-", Role::skip} : parse_column_name(name));
  }
  settle_roles(names);
  return names;
}

void settle_roles(ColumnNames& names) {
  std::string missing;
  for (std::size_t r = 0; r < role_names.size(); ++r) {
    std::vector<ColumnName*> claims;
    for (ColumnName& name : names) {
      if (index(name.role) == r) claims.push_back(&name);
    }
    if (claims.empty() && r < needed_roles) missing += fmt::format(" {}", role_names[r]);
    std::ranges::stable_sort(claims, std::greater(), &ColumnName::fit);
    if (claims.size() > 1 && claims[0]->fit == claims[1]->fit && r != index(Role::id)) {
      throw InputError("both '{}' and '{}' could be {}", excerpt(claims[0]->text), excerpt(claims[1]->text),
                       role_names[r]);
    }
    for (std::size_t k = 1; k < claims.size(); ++k) claims[k]->role = Role::extra;
  }
  if (!missing.empty()) throw InputError("there is no column for{}", missing);
}

bool are_orbital_elements(const ColumnNames& names) {
  const auto has = [&](std::initializer_list<std::string_view> spellings) {
    return std::ranges::any_of(names, [&](const ColumnName& name) {
      return is_one_of(squeezed(name.text.substr(0, name.text.find_first_of("[("))), spellings);
    });
  };
  return has({"a", "sma", "semimajoraxis"}) && has({"e", "ecc", "eccentricity"}) && !has({"vx"});
}

bool means_nbody(std::string_view unit) {
  return is_one_of(squeezed(unit),
                   {"nbody", "nbodyunits", "g=1", "henon", "henonunits", "hénon", "hénonunits"});
}

bool is_unit_for(Role role, std::string_view unit) {
  return is_quantity(role) && (means_nbody(unit) || find_unit(unit, dimension(role)));
}

std::string_view unbracketed(std::string_view unit) {
  const bool enclosed =
      (unit.starts_with('[') && unit.ends_with(']')) || (unit.starts_with('(') && unit.ends_with(')'));
  return enclosed ? trimmed(unit.substr(1, unit.size() - 2)) : unit;
}

}  // namespace tucana::text
