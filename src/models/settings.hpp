#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace tucana {

enum class Profile { plummer, king, uniform, dehnen };
enum class Imf { equal, salpeter, kroupa, custom };
enum class Eccentricities { thermal, uniform, circular };
enum class BinaryLaw { log_uniform, kroupa, sana, kroupa_sana, raghavan, duquennoy_mayor, moe };
enum class Scaling { automatic, exact };

struct Range {
  double low, high;
};

struct QuantityRange {
  Quantity low, high;
};

/// dN/dm goes as m^-alpha up to the mass `end`, in Msun.
struct ImfSlope {
  double alpha;
  double end = HUGE_VAL;
};

/// Stars beside the main ones, such as black holes, with the same kind of profile.
struct Population {
  std::string name;
  std::size_t n = 0;
  Range masses{};          ///< in Msun
  double alpha = 0;        ///< dN/dm goes as m^-alpha
  double size = 1;         ///< its scale radius over that of the main stars
  std::uint64_t type = 1;  ///< their stellar type
};

constexpr std::size_t most_model_stars = 50'000'000;

/// What a model is made from: one member for each option in docs/models.md, empty if it was not given.
struct ModelSettings {
  Profile profile = Profile::plummer;
  std::size_t n = 0;  ///< stars, whether single or in pairs; 0 if `mass` decides
  std::uint64_t seed = 1;
  double virial_ratio = 0.5;
  std::optional<double> w0;
  std::optional<double> gamma;
  Imf imf = Imf::equal;
  std::optional<Range> mass_range;  ///< in Msun
  double binary_fraction = 0;
  std::optional<QuantityRange> binary_axes;
  std::optional<Eccentricities> binary_eccentricity;
  std::optional<double> segregation;
  std::optional<double> fractal_dimension;
  std::optional<Quantity> black_hole;
  std::optional<double> half_mass_radius;  ///< in pc
  std::optional<double> mass;              ///< of the stars, in Msun
  Scaling scaling = Scaling::automatic;

  std::vector<ImfSlope> custom_imf;
  std::optional<double> binary_systems;
  std::optional<BinaryLaw> binary_distribution;
  std::optional<bool> eigenevolution;
  std::optional<double> truncation, anisotropy_radius, equipartition, rotation;
  std::vector<Population> populations;
  std::optional<double> roche_filling, half_mass_filling;
  /// For the two fillings, the caller gives the tidal radius in pc that 1 Msun would have on the cluster's
  /// orbit.
  std::optional<double> tidal_radius_of_sun;

  bool is_sized_by_tide() const { return roche_filling || half_mass_filling; }
  bool is_physical() const { return half_mass_radius || is_sized_by_tide(); }
  Units units() const { return is_physical() ? Units::astronomical() : Units(); }

  // The values in force, given or by default. Lengths and masses are in `units()`, unless stated.
  double king_w0() const { return w0.value_or(6); }
  double dehnen_gamma() const { return gamma.value_or(1); }
  std::vector<ImfSlope> imf_slopes() const;
  Range solar_masses() const { return mass_range.value_or(Range{imf == Imf::salpeter ? 0.1 : 0.08, 100}); }
  BinaryLaw binary_law() const { return binary_distribution.value_or(BinaryLaw::log_uniform); }
  /// The share of the stars that are in pairs.
  double paired_share() const {
    return binary_systems ? 2 * *binary_systems / (1 + *binary_systems) : binary_fraction;
  }
  bool has_binaries() const { return paired_share() > 0 || binary_law() == BinaryLaw::moe; }
  Range semi_major_axes() const;
  Eccentricities eccentricities() const { return binary_eccentricity.value_or(Eccentricities::thermal); }
  double black_hole_mass() const { return black_hole ? black_hole->in(units()) : 0; }
};

/// Throws InputError if settings are missing, contradict each other, or would have no effect.
void check_model_settings(const ModelSettings& settings);

/// Throws InputError if the range of the binaries' axes does not suit the cluster's size.
void check_binary_axes(const ModelSettings& settings);

}  // namespace tucana
