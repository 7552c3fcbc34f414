#include "models/settings.hpp"

#include "core/errors.hpp"

namespace tucana {
namespace {

void refuse_unused(const ModelSettings& settings) {
  const auto needs = [](bool given, const char* option, bool used, const char* what) {
    if (given && !used) throw InputError("{} has no effect without {}", option, what);
  };
  const bool has_imf = settings.imf != Imf::equal;
  const char* const an_imf = "--imf salpeter or kroupa";
  const bool has_binaries = settings.binary_fraction > 0;
  needs(settings.w0.has_value(), "--w0", settings.profile == Profile::king, "the king model");
  needs(settings.gamma.has_value(), "--gamma", settings.profile == Profile::dehnen, "the dehnen model");
  needs(settings.mass_range.has_value(), "--mass-range", has_imf, an_imf);
  needs(settings.segregation.has_value(), "--segregation", has_imf, an_imf);
  needs(settings.binary_axes.has_value(), "--binary-axes", has_binaries, "--binary-fraction");
  needs(settings.binary_eccentricity.has_value(), "--binary-eccentricity", has_binaries, "--binary-fraction");
  needs(settings.mass.has_value(), "--mass", settings.is_physical(), "--half-mass-radius, such as 2pc");
  needs(settings.is_physical(), "--half-mass-radius", has_imf || settings.mass,
        "--mass, such as 1e4Msun, or --imf salpeter or kroupa");
}

void check_count(const ModelSettings& settings) {
  const bool mass_decides = settings.mass && settings.imf != Imf::equal;
  if (mass_decides && settings.n > 0) {
    throw InputError("with an --imf, -n already fixes the total mass; give either -n or --mass");
  }
  if (!mass_decides && settings.n == 0) throw InputError("a model needs -n, the number of stars");
}

void check_henon_units(const ModelSettings& settings) {
  const auto refuse_unit = [](const Quantity& quantity, const char* option) {
    if (!quantity.unit) return;
    throw InputError("{}: {} means nothing in Hénon units; drop it, or give --half-mass-radius", option,
                     quantity.unit->name);
  };
  if (settings.black_hole) refuse_unit(*settings.black_hole, "--black-hole");
  if (settings.binary_axes) {
    refuse_unit(settings.binary_axes->low, "--binary-axes");
    refuse_unit(settings.binary_axes->high, "--binary-axes");
  }
  if (settings.black_hole_mass() >= 1) {
    throw InputError("--black-hole: in Hénon units this is a share of the total mass, so it must be below 1");
  }
  if (settings.virial_ratio >= 1) {
    throw InputError(
        "--virial-ratio: from 1 up a cluster is unbound and has no Hénon units; give --half-mass-radius");
  }
}

void check_axes(const ModelSettings& settings) {
  const auto [low, high] = settings.semi_major_axes();
  const double size = settings.half_mass_radius.value_or(1);
  const std::string unit = settings.units().name(Dimension::length);
  if (low > high) throw InputError("--binary-axes: the smaller value comes first");
  if (high > size) {
    throw InputError("--binary-axes: {:g}{} is wider than the cluster, at {:g}{}", high, unit, size, unit);
  }
  if (low < 1e-12 * size) {
    throw InputError(
        "--binary-axes: {:g}{} is below 1e-12 of the cluster's size, and would be lost in rounding", low,
        unit);
  }
}

}  // namespace

Range ModelSettings::semi_major_axes() const {
  if (binary_axes) return {binary_axes->low.in(units()), binary_axes->high.in(units())};
  const double size = half_mass_radius.value_or(1);
  return {1e-5 * size, 1e-3 * size};
}

void check_model_settings(const ModelSettings& settings) {
  refuse_unused(settings);
  check_count(settings);
  if (!settings.is_physical()) check_henon_units(settings);
  if (settings.binary_fraction > 0) check_axes(settings);
}

}  // namespace tucana
