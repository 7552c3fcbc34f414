#include "io/table/headings.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "core/unit_expression.hpp"
#include "io/table/sky_columns.hpp"
#include "io/text/cells.hpp"

namespace tucana::table {
namespace {

enum Fit { unknown_unit, unit_in_suffix, other_case, alias, exact };

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> list) {
  return std::ranges::find(list, name) != list.end();
}

Role component(Role first, std::size_t axis) { return static_cast<Role>(index(first) + axis); }

/// The column's name without its unit, squeezed.
std::string stem(const Heading& heading) { return squeezed(split_unit(heading.text).name); }

/// `x_pc`, `x/pc`, `vx_km_s` or `mass Msun`.
Heading with_unit_in_suffix(std::string_view text) {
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

/// Some names mean the components of a vector only if all three are there and no better names are: `V` alone
/// is a magnitude. `first` is the role of the first component.
void find_triple(Headings& headings, Role first,
                 std::initializer_list<std::array<std::string_view, 3>> triples) {
  const auto is_component = [&](const Heading& h) {
    return h.role >= first && h.role <= component(first, 2);
  };
  if (std::ranges::any_of(headings, is_component)) return;
  for (const auto& triple : triples) {
    const auto is_unique = [&](std::string_view name) {
      return std::ranges::count(headings, name, stem) == 1;
    };
    if (!std::ranges::all_of(triple, is_unique)) continue;
    for (std::size_t axis = 0; axis < 3; ++axis)
      std::ranges::find(headings, triple[axis], stem)->role = component(first, axis);
    return;
  }
}

bool has_any(const Headings& headings, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(headings,
                             [&](const Heading& heading) { return is_one_of(stem(heading), names); });
}

/// AMUSE's Python for a unit becomes `1000 kg m^-3`, or nothing if it is not physical.
std::string readable(std::string_view unit) {
  if (unit.find("system.get(") == std::string_view::npos && unit != "none") return std::string(unit);
  const auto expression = parse_unit_expression(unit);
  return expression && !expression->is_nbody() ? spelling(in_base_units(*expression)) : "";
}

}  // namespace

Dimension dimension(Role role) {
  if (role == Role::m) return Dimension::mass;
  if (role == Role::t) return Dimension::time;
  return role >= Role::vx && role <= Role::vz ? Dimension::speed : Dimension::length;
}

Role role_named(std::string_view text) {
  const std::string name = squeezed(text);
  if (is_one_of(name, {"m", "mass", "masses"})) return Role::m;
  if (is_one_of(name, {"id", "index", "particleid", "particleids", "bodyid", "starid"})) return Role::id;
  if (is_one_of(name, {"t", "time"})) return Role::t;
  if (name == "radius") return Role::radius;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const char letter = "xyz"[axis];
    const std::string_view before =
        name.ends_with(letter) ? std::string_view(name).substr(0, name.size() - 1) : "?";
    const std::string_view after = name.starts_with(letter) ? std::string_view(name).substr(1) : "?";
    if (is_one_of(before, {"", "r", "pos", "position"}) || is_one_of(after, {"pos", "position"}))
      return component(Role::x, axis);
    if (is_one_of(before, {"v", "vel", "velocity"}) || is_one_of(after, {"vel", "velocity"}))
      return component(Role::vx, axis);
  }
  return Role::extra;
}

void Heading::state_unit(std::string_view stated) {
  if (stated.find_first_not_of("- ") == std::string_view::npos) return;
  unit = stated;
  if (const std::string shown = readable(stated); !shown.empty()) text += fmt::format(" [{}]", shown);
}

Heading parse_heading(std::string_view text) {
  const auto [name, unit] = split_unit(text);
  const Role role = role_named(name);
  if (role == Role::extra && unit.empty()) return with_unit_in_suffix(text);
  const Fit fit = role == Role::extra || (is_quantity(role) && !unit.empty() && !is_unit_for(role, unit))
                      ? unknown_unit
                  : name == role_names[index(role)] ? exact
                  : name == lower_case(name)        ? alias
                                                    : other_case;
  return {std::string(text), role, std::string(unit), fit};
}

Heading parse_heading(std::string_view name, std::string_view unit) {
  Heading heading = parse_heading(name);
  heading.state_unit(unit);
  return heading;
}

bool could_claim_a_role(std::string_view name) {
  const Heading heading = parse_heading(name);
  const bool is_optional = heading.role == Role::radius || heading.role == Role::t;
  return heading.is_known() && (is_optional ? heading.fit != unknown_unit : heading.fit == exact);
}

Headings parse_column_list(std::string_view list) {
  Headings headings;
  for (const std::string_view name : split(list, ','))
    headings.push_back(name.empty() || name == "skip" ? Heading{"-", Role::skip} : parse_heading(name));
  settle_roles(headings);
  return headings;
}

void settle_roles(Headings& headings) {
  find_triple(headings, Role::x,
              {{"x1", "x2", "x3"},
               {"pos1", "pos2", "pos3"},
               {"position1", "position2", "position3"},
               {"coordinates1", "coordinates2", "coordinates3"}});
  find_triple(headings, Role::vx,
              {{"u", "v", "w"},
               {"v1", "v2", "v3"},
               {"vel1", "vel2", "vel3"},
               {"velocity1", "velocity2", "velocity3"},
               {"velocities1", "velocities2", "velocities3"},
               {"veldx", "veldy", "veldz"}});
  const auto has = [&](Role role) { return std::ranges::count(headings, role, &Heading::role) > 0; };
  if (!std::ranges::all_of(std::array{Role::x, Role::y, Role::z, Role::vx, Role::vy, Role::vz}, has))
    claim_sky_roles(headings);
  std::string missing;
  for (std::size_t r = 0; r < role_names.size(); ++r) {
    std::vector<Heading*> claims;
    for (Heading& heading : headings) {
      if (index(heading.role) != r) continue;
      // An optional column in a unit of another kind, such as a radius in arcminutes, means something else.
      const bool is_other = r >= needed_roles && is_quantity(heading.role) && !heading.unit.empty() &&
                            !is_unit_for(heading.role, heading.unit);
      if (is_other) heading.role = Role::extra;
      if (!is_other) claims.push_back(&heading);
    }
    if (claims.empty() && r < needed_roles) missing += fmt::format(" {}", role_names[r]);
    std::ranges::stable_sort(claims, std::greater(), &Heading::fit);
    if (claims.size() > 1 && claims[0]->fit == claims[1]->fit && r != index(Role::id)) {
      throw InputError("both '{}' and '{}' could be {}", text::excerpt(claims[0]->text),
                       text::excerpt(claims[1]->text), role_names[r]);
    }
    for (std::size_t k = 1; k < claims.size(); ++k) claims[k]->role = Role::extra;
  }
  if (!missing.empty()) throw InputError("there is no column for{}", missing);
}

bool are_orbital_elements(const Headings& headings) {
  return has_any(headings, {"a", "sma", "semimajoraxis"}) &&
         has_any(headings, {"e", "ecc", "eccentricity"}) && !has_any(headings, {"vx"});
}

bool means_nbody(std::string_view unit) {
  return is_one_of(squeezed(unit),
                   {"nbody", "nbodyunits", "g=1", "henon", "henonunits", "hénon", "hénonunits"});
}

bool is_unit_for(Role role, std::string_view unit) {
  return is_quantity(role) && (means_nbody(unit) || find_unit(unit, dimension(role)) ||
                               find_scale(unit, dimension(role), Units()));
}

std::string describe(const Headings& headings) {
  const bool is_sky = has_sky_roles(headings);
  std::vector<std::string> names;
  for (const Heading& heading : headings) {
    names.push_back(heading.is_known() && !is_sky ? std::string(role_names[index(heading.role)])
                                                  : text::excerpt(heading.text));
  }
  return join(names, " ");
}

}  // namespace tucana::table
