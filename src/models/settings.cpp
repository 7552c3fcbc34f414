#include "models/settings.hpp"

#include "core/errors.hpp"

namespace tucana {
namespace {

const char* size_option(const ModelSettings& settings) {
  if (settings.roche_filling) return "--roche-filling";
  return settings.half_mass_filling ? "--half-mass-filling" : "--half-mass-radius";
}

void refuse_unused(const ModelSettings& settings) {
  const auto needs = [](bool given, const char* option, bool used, const char* what) {
    if (given && !used) throw InputError("{} has no effect without {}", option, what);
  };
  const bool has_imf = settings.imf != Imf::equal;
  const char* const an_imf = "--imf salpeter or kroupa";
  const bool has_binaries = settings.has_binaries(), is_king = settings.profile == Profile::king;
  const BinaryLaw law = settings.binary_law();
  const char* const a_size = "--half-mass-radius, such as 2pc";
  needs(settings.w0.has_value(), "--w0", is_king, "the king model");
  needs(settings.truncation.has_value(), "--truncation", is_king, "the king model");
  needs(settings.equipartition.has_value(), "--equipartition", is_king, "the king model");
  needs(settings.equipartition.has_value(), "--equipartition", has_imf, an_imf);
  needs(settings.anisotropy_radius.has_value(), "--anisotropy-radius", settings.profile != Profile::uniform,
        "the plummer, king or dehnen model");
  needs(settings.rotation.has_value(), "--rotation", settings.virial_ratio > 0, "a --virial-ratio above 0");
  needs(settings.gamma.has_value(), "--gamma", settings.profile == Profile::dehnen, "the dehnen model");
  needs(settings.mass_range.has_value(), "--mass-range", has_imf, an_imf);
  needs(settings.segregation.has_value(), "--segregation", has_imf, an_imf);
  needs(settings.binary_axes.has_value(), "--binary-axes", has_binaries, "--binary-fraction");
  needs(settings.binary_eccentricity.has_value(), "--binary-eccentricity", has_binaries, "--binary-fraction");
  needs(settings.binary_distribution.has_value(), "--binary-distribution", has_binaries, "--binary-fraction");
  needs(settings.eigenevolution.has_value(), "--eigenevolution",
        law == BinaryLaw::kroupa || law == BinaryLaw::kroupa_sana,
        "--binary-distribution kroupa or kroupa-sana");
  needs(settings.mass.has_value(), "--mass", settings.is_physical(), a_size);
  needs(settings.is_physical(), size_option(settings), has_imf || settings.mass,
        "--mass, such as 1e4Msun, or --imf salpeter or kroupa");
}

void refuse_conflicts(const ModelSettings& settings) {
  using Given = std::pair<bool, const char*>;
  const auto exclude = [](Given one, std::initializer_list<Given> others) {
    for (const Given& other : others) {
      if (one.first && other.first)
        throw InputError("{} cannot be combined with {}", one.second, other.second);
    }
  };
  const Given fractal{settings.fractal_dimension.has_value(), "--fractal-dimension"};
  const Given black_hole{settings.black_hole.has_value(), "--black-hole"};
  const Given populations{!settings.populations.empty(), "--population"};
  const Given by_stars{settings.binary_fraction > 0, "--binary-fraction"};
  const Given by_systems{settings.binary_systems.has_value(), "--binary-systems"};
  const Given by_edge{settings.roche_filling.has_value(), "--roche-filling"};
  const Given by_half{settings.half_mass_filling.has_value(), "--half-mass-filling"};
  const Given observed{settings.binary_law() != BinaryLaw::log_uniform, "an observed --binary-distribution"};
  const bool has_edge = settings.profile == Profile::king || settings.profile == Profile::uniform;
  exclude(by_stars, {by_systems});
  exclude(
      {settings.binary_law() == BinaryLaw::moe, "--binary-distribution moe, which sets its own fraction,"},
      {by_stars, by_systems});
  exclude(observed, {{settings.binary_eccentricity.has_value(), "--binary-eccentricity"}});
  exclude({settings.half_mass_radius.has_value(), "--half-mass-radius"}, {by_edge, by_half});
  exclude(by_edge, {by_half, {!has_edge, "a model that has no edge; use --half-mass-filling"}});
  exclude({settings.anisotropy_radius.has_value(), "--anisotropy-radius"},
          {fractal, black_hole, populations});
  exclude({settings.equipartition.has_value(), "--equipartition"},
          {fractal, black_hole, populations, {settings.segregation.has_value(), "--segregation"}});
  exclude(populations, {fractal, {settings.profile == Profile::uniform, "the uniform model"}});
  for (const auto& [given, option] : {observed, populations}) {
    if (given && !settings.is_physical())
      throw InputError("{} needs a physical model; give --half-mass-radius, such as 2pc", option);
  }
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

}  // namespace

void check_binary_axes(const ModelSettings& settings) {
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

std::vector<ImfSlope> ModelSettings::imf_slopes() const {
  // Salpeter (1955), and equation 2 of Kroupa (2001).
  if (imf == Imf::salpeter) return {{2.35}};
  if (imf == Imf::kroupa) return {{0.3, 0.08}, {1.3, 0.5}, {2.3}};
  return custom_imf;
}

Range ModelSettings::semi_major_axes() const {
  if (binary_axes) return {binary_axes->low.in(units()), binary_axes->high.in(units())};
  const double size = half_mass_radius.value_or(1);
  return binary_law() == BinaryLaw::log_uniform ? Range{1e-5 * size, 1e-3 * size}
                                                : Range{1e-12 * size, 0.1 * size};
}

void check_model_settings(const ModelSettings& settings) {
  refuse_unused(settings);
  refuse_conflicts(settings);
  check_count(settings);
  if (!settings.is_physical()) check_henon_units(settings);
  if (settings.has_binaries() && !settings.is_sized_by_tide()) check_binary_axes(settings);
}

}  // namespace tucana
