#include "physics/stellar_settings.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/star_properties.hpp"
#include "core/text.hpp"
#include "physics/stellar/fits.hpp"

namespace tucana {

population::BirthDefaults StellarSettings::birth_defaults() const {
  return {metallicity.value_or(stellar::solar_metallicity), age ? age->value : 0};
}

void StellarSettings::adopt_columns(StarTable& stars, const Notify& notify) const {
  // Evolving the stars as if such a column were not there would be wrong.
  if (const std::vector<std::string> faults = adopt_properties(stars); !faults.empty())
    throw InputError("--stellar-evolution: {}; correct or rename it", faults.front());
  if (age && !stars.age.empty()) notify("note: the stars have ages, so --age does not apply to them");
  if (metallicity && std::ranges::any_of(stars.metallicity, [&](double Z) { return Z != *metallicity; }))
    notify("note: the stars have metallicities, so --metallicity does not apply to them");
}

std::string StellarSettings::description() const {
  const auto kicks = split(stellar::kick_names, '|'), remnants = split(stellar::remnant_names, '|');
  return fmt::format("stars evolve, with --kicks {} --remnants {} --common-envelope {} --seed {}",
                     kicks.at(static_cast<std::size_t>(prescriptions.kicks)),
                     remnants.at(static_cast<std::size_t>(prescriptions.remnants)),
                     prescriptions.common_envelope, prescriptions.seed);
}

void adopt_property(StarTable& stars, std::vector<double> StarTable::*property) {
  const StarProperty& row = *std::ranges::find(star_properties, property, &StarProperty::values);
  const auto column =
      std::ranges::find_if(stars.extra, [&](const Column& extra) { return is_named_after(extra, row); });
  if (column == stars.extra.end() || !(stars.*property).empty()) return;
  StarTable alone{.units = stars.units, .extra = {*column}};
  if (!adopt_properties(alone).empty()) return;
  stars.*property = std::move(alone.*property);
  stars.extra.erase(column);
}

}  // namespace tucana
