#pragma once

#include <cstdint>

namespace tucana::stellar {

/// The stellar types of Hurley, Pols & Tout (2000), with the numbers that the field knows them by.
enum class Type : std::uint8_t {
  low_main_sequence = 0,  ///< deeply convective; brown dwarfs, planets and tracers too
  main_sequence = 1,
  hertzsprung_gap = 2,
  giant_branch = 3,
  core_helium_burning = 4,
  early_agb = 5,
  pulsing_agb = 6,
  helium_main_sequence = 7,
  helium_gap = 8,
  helium_giant = 9,
  helium_white_dwarf = 10,
  carbon_white_dwarf = 11,
  oxygen_white_dwarf = 12,
  neutron_star = 13,
  black_hole = 14,
  nothing = 15,  ///< what is left of a star that has merged into another, or has blown itself apart
};

constexpr int number(Type type) { return static_cast<int>(type); }

constexpr bool is_main_sequence(Type type) { return type <= Type::main_sequence; }
constexpr bool has_hydrogen(Type type) { return type <= Type::pulsing_agb; }
constexpr bool is_remnant(Type type) { return type >= Type::helium_white_dwarf; }
constexpr bool is_helium_star(Type type) { return !has_hydrogen(type) && !is_remnant(type); }
constexpr bool is_white_dwarf(Type type) { return is_remnant(type) && type <= Type::oxygen_white_dwarf; }
constexpr bool is_relativistic(Type type) { return type == Type::neutron_star || type == Type::black_hole; }
/// Whether the star has a dense core inside an envelope that it could lose.
constexpr bool is_giant(Type type) {
  return !is_main_sequence(type) && type != Type::helium_main_sequence && !is_remnant(type);
}

}  // namespace tucana::stellar
