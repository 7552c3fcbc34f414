#include "io/table/sky_columns.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "core/errors.hpp"
#include "core/sky.hpp"
#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "core/unit_expression.hpp"
#include "io/table/column_units.hpp"
#include "io/text/cells.hpp"

namespace tucana::table {
namespace {

using Reals = std::vector<double>;

struct SkyColumn {
  Role role;
  std::string_view name;
  std::string_view spellings;  ///< squeezed, with commas between, the best first
};

/// The spellings are those of Gaia's archive, VizieR and astropy.
constexpr SkyColumn right_ascension{Role::x, "ra", "ra,raicrs,raj2000,rightascension,radeg"};
constexpr SkyColumn declination{Role::y, "dec", "dec,de,deicrs,dej2000,declination,dedeg"};
constexpr SkyColumn distance{Role::z, "distance", "distance,dist"};
constexpr SkyColumn parallax{Role::z, "parallax", "parallax,plx"};
constexpr SkyColumn sky_columns[] = {right_ascension,
                                     declination,
                                     distance,
                                     parallax,
                                     {Role::vx, "pmra", "pmra,pmracosdec"},
                                     {Role::vy, "pmdec", "pmdec,pmde"},
                                     {Role::vz, "radial_velocity", "radialvelocity,rv,vlos,vrad"}};

/// The heading's unit, which may be empty, if the heading has this name. The unit may be a suffix:
/// `distance_kpc`.
std::optional<std::string> unit_if_named(const Heading& heading, std::string_view spelling) {
  const std::string_view name = split_unit(heading.text).name;
  if (squeezed(name) == spelling) return heading.unit;
  const std::size_t cut = name.rfind('_');
  if (cut == std::string_view::npos || squeezed(name.substr(0, cut)) != spelling) return {};
  const auto suffix = parse_unit_expression(name.substr(cut + 1));
  if (!suffix || suffix->terms.empty()) return {};
  return heading.unit.empty() ? std::string(name.substr(cut + 1)) : heading.unit;
}

/// The place of the heading that fits best, and its unit.
std::optional<std::pair<std::size_t, std::string>> find(const Headings& headings,
                                                        std::string_view spellings) {
  for (const std::string_view spelling : split(spellings, ',')) {
    for (std::size_t k = 0; k < headings.size(); ++k) {
      if (auto unit = unit_if_named(headings[k], spelling)) return std::pair(k, std::move(*unit));
    }
  }
  return {};
}

bool has_in_role(const Headings& headings, const SkyColumn& column) {
  const auto found = find(headings, column.spellings);
  return found && headings[found->first].role == column.role;
}

class SkyConverter {
 public:
  /// `given` are the units of the whole table or of the request, which serve for columns without one.
  SkyConverter(Input& input, Table& table, const std::optional<Units>& given)
      : input_(input), table_(table), given_(given), units_(given.value_or(Units::astronomical())) {
    if (units_.is_nbody()) input.fail("sky coordinates cannot be in N-body units");
  }

  void convert() {
    const bool by_parallax = has_in_role(table_.headings, parallax);
    const std::string length = units_.name(Dimension::length), speed = units_.name(Dimension::speed);
    Reals& x = numbers(Role::x, "deg", "deg");
    Reals& y = numbers(Role::y, "deg", "deg");
    Reals& z = by_parallax ? numbers(Role::z, "mas", "mas") : numbers(Role::z, given_ ? length : "", length);
    Reals& vx = numbers(Role::vx, "mas/yr", "mas/yr");
    Reals& vy = numbers(Role::vy, "mas/yr", "mas/yr");
    Reals& vz = numbers(Role::vz, speed, speed);
    const double kiloparsec = 1e3 * si::parsec / units_.si(Dimension::length);
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!std::isfinite(x[i] + y[i] + z[i] + vx[i] + vy[i] + vz[i]))
        input_.fail_at_star(i, "one of its six sky coordinates is missing; leave such stars out");
      if (std::abs(y[i]) > 90) input_.fail_at_star(i, "the declination is beyond 90 degrees");
      if (z[i] <= 0)
        input_.fail_at_star(
            i, fmt::format("the {} is not above 0", by_parallax ? parallax.name : distance.name));
      const Body body =
          from_sky({x[i], y[i], by_parallax ? kiloparsec / z[i] : z[i], vx[i], vy[i], vz[i]}, units_);
      std::tie(x[i], y[i], z[i]) = std::tuple(body.position.x, body.position.y, body.position.z);
      std::tie(vx[i], vy[i], vz[i]) = std::tuple(body.velocity.x, body.velocity.y, body.velocity.z);
    }
    for (Heading& heading : table_.headings) {
      if (heading.role == Role::m && heading.unit.empty()) heading.state_unit(units_.name(Dimension::mass));
      if (heading.role < Role::x || heading.role > Role::vz) continue;
      heading = parse_heading(role_names[index(heading.role)], units_.name(dimension(heading.role)));
    }
    input_.notes.push_back(fmt::format(
        "turned its sky coordinates ({}) into astropy's default Galactocentric frame", join(taken_, ", ")));
  }

 private:
  /// The column of a role, converted to the unit `wanted`. It is in `otherwise` if it states none.
  Reals& numbers(Role role, const std::string& otherwise, const std::string& wanted) {
    const auto heading = std::ranges::find(table_.headings, role, &Heading::role);
    const std::string name = text::excerpt(split_unit(heading->text).name);
    const std::string unit = heading->unit.empty() ? otherwise : heading->unit;
    const auto from = parse_unit_expression(unit), to = parse_unit_expression(wanted);
    if (unit.empty()) {
      input_.fail(
          fmt::format("'{0}' could be in pc or in kpc; name it '{0} [pc]' or the like, or give --units",
                      name),
          table_.headings_line);
    }
    if (!from || !to || from->is_nbody() || from->powers() != to->powers()) {
      input_.fail(
          fmt::format("the unit of '{}', {}, is not known as one like {}", name, text::excerpt(unit), wanted),
          table_.headings_line);
    }
    taken_.push_back(fmt::format("{} in {}", name, text::excerpt(unit)));
    Reals& values = as_reals(input_, *heading, table_.values[heading - table_.headings.begin()]);
    for (double& value : values) value *= from->si() / to->si();
    return values;
  }

  Input& input_;
  Table& table_;
  std::optional<Units> given_;
  Units units_;
  std::vector<std::string> taken_;
};

}  // namespace

void claim_sky_roles(Headings& headings) {
  if (!are_sky_coordinates(headings)) return;
  if (!find(headings, right_ascension.spellings) || !find(headings, declination.spellings))
    throw InputError(
        "sky coordinates must be the ICRS's ra and dec, but there are only the Galactic l and b");
  for (Heading& heading : headings) {
    if (heading.role >= Role::x && heading.role <= Role::vz) heading.role = Role::extra;
  }
  const auto has = [&](Role role) { return std::ranges::count(headings, role, &Heading::role) > 0; };
  for (const SkyColumn& column : sky_columns) {
    const auto found = find(headings, column.spellings);
    if (!found || has(column.role)) continue;
    headings[found->first].role = column.role;
    headings[found->first].unit = found->second;
  }
  std::vector<std::string> missing;
  if (!has(Role::m)) missing.emplace_back("mass");
  for (const SkyColumn& column : sky_columns) {
    if (!has(column.role)) missing.emplace_back(column.name);
  }
  if (!missing.empty())
    throw InputError("these are sky coordinates, but there is no {}", join(missing, " or "));
}

bool are_sky_coordinates(const Headings& headings) {
  return (find(headings, right_ascension.spellings) && find(headings, declination.spellings)) ||
         (find(headings, "l,glon") && find(headings, "b,glat"));
}

bool has_sky_roles(const Headings& headings) { return has_in_role(headings, right_ascension); }

void convert_sky_columns(Input& input, Table& table, const Request& request) {
  const std::optional<Units> whole = units_of_whole(table);
  SkyConverter(input, table, whole ? whole : request.units).convert();
}

}  // namespace tucana::table
