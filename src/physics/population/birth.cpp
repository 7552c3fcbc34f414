#include "physics/population/birth.hpp"

#include "core/option.hpp"
#include "physics/population/columns.hpp"
#include "physics/stellar/remnant.hpp"
#include "physics/stellar/single.hpp"

namespace tucana::population {
namespace {

using namespace stellar;

void check_row(const StarTable& stars, std::size_t row, double mass) {
  const double type = stars.type[row];
  check_metallicity(stars.metallicity[row]);
  if (type > number(Type::black_hole))
    throw InputError("there is no stellar type {:g}; they run from 0 to 14", type);
  if (stars.kerr_spin[row] > 1)
    throw InputError("a black hole's spin is at most 1, not {:g}", stars.kerr_spin[row]);
  const auto kind = static_cast<Type>(type);
  const double heaviest = kind == Type::neutron_star         ? heaviest_neutron_star
                          : kind == Type::oxygen_white_dwarf ? electron_capture_mass
                          : is_white_dwarf(kind)             ? chandrasekhar_mass
                                                             : never;
  if (mass > heaviest) throw InputError("type {:g} is at most {:g} Msun, not {:g}", type, heaviest, mass);
  if (mass == 0 && !is_main_sequence(kind))
    throw InputError("it has no mass, so its type cannot be {:g}", type);
}

/// A star of a given type and present mass, which was born with `initial_mass`. Within its phase it is as
/// near to `age` as it can be.
Star star_of_type(const StarState& wanted, double initial_mass, double age) {
  const Type type = wanted.type;
  const Type first = is_helium_star(type) ? Type::helium_main_sequence : Type::main_sequence;
  Single single{
      Star::newborn(wanted.id, first, is_helium_star(type) ? wanted.mass : initial_mass, wanted.metallicity)};
  History history;
  if (is_remnant(type)) {
    // A remnant has been cooling since a star of its initial mass would have died.
    while (!is_remnant(single.star.type()) && single.time < age) single.step(age, {}, history);
    Star remnant = Star::newborn(wanted.id, type, wanted.mass, wanted.metallicity);
    remnant.advance(age - single.time, wanted.mass);
    return remnant;
  }
  constexpr double longest_life = 1e14;
  const auto phase = [&] { return max(single.star.type(), Type::main_sequence); };
  while (phase() < type && single.time < longest_life) single.step(longest_life, {}, history);
  if (phase() != max(type, Type::main_sequence)) {
    throw InputError(
        "a star born with {:g} Msun never has the type {}; give its initial_mass, or leave the type out",
        initial_mass, number(type));
  }
  Star star = single.star;
  for (const Type reached = phase(); !is_helium_star(type) && single.time < age; star = single.star) {
    single.step(age, {}, history);
    if (phase() != reached) break;
  }
  star.advance(0, wanted.mass);
  return star;
}

void give_state(StarTable& stars, std::size_t row, const SolarScale& scale) {
  const double mass = stars.mass[row] * scale.Msun, age = stars.age[row] * scale.years;
  const auto type = static_cast<Type>(stars.type[row]);
  const bool has_initial_mass = stars.initial_mass[row] > 0 && stars.initial_mass[row] != stars.mass[row];
  if (!has_initial_mass) stars.initial_mass[row] = stars.mass[row];
  const double Z = stars.metallicity[row], initial_mass = stars.initial_mass[row] * scale.Msun;

  if (is_main_sequence(type) && (!has_initial_mass || mass < lightest_star)) {
    const Star star = Star::newborn(stars.id[row], type, mass, Z);
    write_star(stars, row, star, star.radius(), scale);
    stars.evolved_age[row] = 0;
    return;
  }
  StarState wanted{.id = stars.id[row], .type = type, .metallicity = Z, .mass = mass};
  if (stars.type[row] == 0) {
    // No type was given, so the initial mass and the age decide it.
    Single single{Star::newborn(wanted.id, type, initial_mass, Z)};
    History history;
    single.evolve_to(age, {}, history);
    wanted.type = single.star.type() == Type::nothing ? Type::black_hole : single.star.type();
    if (is_helium_star(wanted.type)) wanted.type = Type::helium_main_sequence;
    stars.type[row] = number(wanted.type);
    check_row(stars, row, mass);
  }
  StarState state = star_of_type(wanted, initial_mass, age).state();
  if (state.type == Type::black_hole) state.kerr_spin = stars.kerr_spin[row];
  const Star star(state);
  write_star(stars, row, star, star.radius(), scale);
}

/// A star from a snapshot has its state. It only needs to be sound.
void check_state(const StarTable& stars, std::size_t row, const SolarScale& scale) {
  const Star star = read_star(stars, row, scale);
  if (!std::isfinite(star.radius() + star.luminosity() + star.state().spin)) {
    throw InputError("its track_mass and track_age do not suit its type and mass");
  }
}

}  // namespace

void check_metallicity(double Z) {
  if (!(Z >= lowest_metallicity * (1 - 1e-6) && Z <= highest_metallicity * (1 + 1e-6))) {
    throw InputError(
        "the metallicity is {:g}, but the stellar models hold from {:g} to {:g}; the Sun's is {:g}", Z,
        lowest_metallicity, highest_metallicity, solar_metallicity);
  }
}

void give_birth(StarTable& stars, std::size_t row, const BirthDefaults& defaults) {
  const SolarScale scale(stars.units);
  try {
    if (is_unborn(stars, row)) stars.metallicity[row] = defaults.metallicity;
    check_row(stars, row, stars.mass[row] * scale.Msun);
    if (stars.track_mass[row] > 0) {
      check_state(stars, row, scale);
      stars.evolved_age[row] = min(stars.evolved_age[row], stars.age[row]);
    } else {
      give_state(stars, row, scale);
    }
  } catch (const InputError& error) {
    throw InputError("star {}: {}", stars.id[row], error.what());
  }
  stars.birth_time[row] = stars.time - stars.age[row];
  stars.due_age[row] = stars.age[row];
}

bool give_birth(StarTable& stars, const BirthDefaults& defaults) {
  const auto zero_metallicity = std::ranges::find(stars.metallicity, 0);
  if (zero_metallicity != stars.metallicity.end()) {
    const std::uint64_t id = stars.id[zero_metallicity - stars.metallicity.begin()];
    naming_option(fmt::format("star {}", id), [] { check_metallicity(0); });
  }
  if (stars.track_age.empty()) stars.track_mass.clear();
  if (stars.age.empty()) stars.age.assign(stars.size(), defaults.age);
  if (stars.evolved_age.empty()) stars.evolved_age = stars.age;
  for (const StarProperty& property : star_properties) (stars.*property.values).resize(stars.size());
  bool has_past = false;
  for (std::size_t row = 0; row < stars.size(); ++row) {
    const bool is_new = stars.track_mass[row] == 0 && stars.mass[row] > 0;
    give_birth(stars, row, defaults);
    has_past |= is_new && stars.evolved_age[row] < stars.age[row];
  }
  return has_past;
}

}  // namespace tucana::population
