#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/star_table.hpp"
#include "io/hdf5.hpp"

namespace tucana {

/// Writes a dataset for each property and column, as in a Gadget `PartType` group. A `potential` that is
/// not empty takes the place of any column named Potential.
void write_particle_group(const hdf5::Object& group, const StarTable& stars,
                          std::span<const double> potential);

/// Reads such a group. `common_mass` serves where there are no `Masses`. The IDs are left empty if they are
/// absent or negative. What cannot be kept as a column is named in `left_out`. Unless the group is of
/// tucana's own snapshot, the only optional property is the radius: `Age` means something else in other
/// codes.
StarTable read_particle_group(const hdf5::Object& group, std::optional<double> common_mass,
                              std::vector<std::string>& left_out, bool is_snapshot = true);

/// The length of a dataset, which is refused if it is beyond the limit on stars.
std::size_t count_rows(const hdf5::Object& dataset);

/// A dataset that must hold one number for each of `n` stars.
std::vector<double> read_numbers(const hdf5::Object& dataset, std::size_t n);

/// A dataset with one row for each of `n` stars, as one column or several (name_1, name_2, ...); none if
/// it has another shape or type.
std::vector<Column> read_columns(const hdf5::Object& dataset, const std::string& name, std::size_t n);

}  // namespace tucana
