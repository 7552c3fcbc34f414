#include "io/snapshot.hpp"

#include <algorithm>

#include "io/particle_group.hpp"

namespace tucana {
namespace {

constexpr std::size_t particle_types = 6;
constexpr std::size_t star_type = 4;

void write_cgs_units(const hdf5::Object& group, const Units& units) {
  group.set_attribute("UnitLength_in_cm", 100 * units.si(Dimension::length));
  group.set_attribute("UnitMass_in_g", 1000 * units.si(Dimension::mass));
  group.set_attribute("UnitVelocity_in_cm_per_s", 100 * units.si(Dimension::speed));
}

/// There is no box, but yt cannot plot without one.
double box_size(const StarTable& stars) {
  double largest = 0;
  for (const Vec3 x : stars.position)
    largest = std::max({largest, std::abs(x.x), std::abs(x.y), std::abs(x.z)});
  return largest > 0 ? 4 * largest : 1;
}

void write_header(const hdf5::Object& header, const StarTable& stars) {
  std::vector<std::uint32_t> counts(particle_types);
  header.set_attribute_list("NumPart_Total_HighWord", counts);
  counts[star_type] = static_cast<std::uint32_t>(stars.size());
  header.set_attribute_list("NumPart_ThisFile", counts);
  header.set_attribute_list("NumPart_Total", counts);
  header.set_attribute_list("MassTable", std::vector<double>(particle_types));
  header.set_attribute("NumFilesPerSnapshot", 1);
  header.set_attribute("BoxSize", box_size(stars));
  header.set_attribute("Time", stars.time);
  // Without this, pynbody reports the age of the universe.
  header.set_attribute("Time_GYR", stars.time * stars.units.si(Dimension::time) / (1e9 * si::year));
  header.set_attribute("Redshift", 0.0);
  write_cgs_units(header, stars.units);
}

}  // namespace

void write_snapshot(const std::filesystem::path& file, const StarTable& stars,
                    std::span<const double> potential, const RunAttributes& settings) {
  hdf5::write_file(file, [&](const hdf5::Object& root) {
    write_header(root.create_group("Header"), stars);
    write_cgs_units(root.create_group("Units"), stars.units);
    // This selects yt's Arepo reader, the one that honours the units.
    root.create_group("Config").set_attribute("AMR", 1);

    const hdf5::Object run = root.create_group("Run");
    run.set_attribute("FormatVersion", snapshot_format_version);
    run.set_attribute("Units", stars.units.name());
    for (const auto& setting : settings) {
      std::visit([&](const auto& value) { run.set_attribute(setting.first, value); }, setting.second);
    }

    const hdf5::Object group = root.create_group("PartType" + std::to_string(star_type));
    if (std::ranges::is_sorted(stars.id)) {
      write_particle_group(group, stars, potential);
    } else {
      const std::vector<std::size_t> rows = rows_by_id(stars);
      write_particle_group(group, select(stars, rows), select(potential, rows));
    }
  });
}

}  // namespace tucana
