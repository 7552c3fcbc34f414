#pragma once

#include <cstdint>
#include <optional>

#include "core/units.hpp"

namespace tucana {

enum class Profile { plummer, king, uniform, dehnen };
enum class Imf { equal, salpeter, kroupa };
enum class Eccentricities { thermal, uniform, circular };
enum class Scaling { automatic, exact };

struct Range {
  double low, high;
};

struct QuantityRange {
  Quantity low, high;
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

  bool is_physical() const { return half_mass_radius.has_value(); }
  Units units() const { return is_physical() ? Units::astronomical() : Units(); }

  // The values in force, given or by default. Lengths and masses are in `units()`, unless stated.
  double king_w0() const { return w0.value_or(6); }
  double dehnen_gamma() const { return gamma.value_or(1); }
  Range solar_masses() const { return mass_range.value_or(Range{imf == Imf::salpeter ? 0.1 : 0.08, 100}); }
  Range semi_major_axes() const;
  Eccentricities eccentricities() const { return binary_eccentricity.value_or(Eccentricities::thermal); }
  double black_hole_mass() const { return black_hole ? black_hole->in(units()) : 0; }
};

/// Throws InputError if settings are missing, contradict each other, or would have no effect.
void check_model_settings(const ModelSettings& settings);

}  // namespace tucana
