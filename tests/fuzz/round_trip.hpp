#pragma once

#include "fuzz.hpp"
#include "io/read.hpp"
#include "io/write.hpp"

namespace tucana::fuzz {

/// Whatever was read can be written in any format, and then gives the same stars.
inline void require_round_trip(const StarTable& stars, std::size_t format) {
  const std::filesystem::path file =
      scratch() / std::array{"copy.txt", "copy.csv", "copy.ecsv", "copy.fits", "copy.hdf5"}.at(format % 5);
  require("the stars read back", [&] {
    write_particles(file, stars);
    const StarTable copy = read_particles(file).stars;
    const StarTable a = select(stars, rows_by_id(stars)), b = select(copy, rows_by_id(copy));
    return a.time == b.time && a.units.name() == b.units.name() && a.id == b.id && a.mass == b.mass &&
           a.position == b.position && a.velocity == b.velocity && a.radius == b.radius &&
           a.extra.size() == b.extra.size();
  });
}

}  // namespace tucana::fuzz
