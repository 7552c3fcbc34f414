#pragma once

#include <optional>

#include "io/hdf5.hpp"
#include "io/read.hpp"

/// The readers behind `read_particles`. Each fills `input`, whose `file` is set, with the stars in the file's
/// own units. The IDs may be missing or repeated, and the values are not yet checked.
namespace tucana {

/// `requested` serves for columns without a unit, where others have one.
void read_text(Input& input, const ReadOptions& options, const std::optional<Units>& requested);

bool is_amuse(const hdf5::Object& root);
/// `set` counts the file's particle sets from 1; without it, the last frame is read.
void read_amuse(Input& input, const hdf5::Object& root, std::optional<std::size_t> set);

/// Also for tucana's own snapshots.
void read_gadget(Input& input, const hdf5::Object& root);

/// Tells the user of datasets that could not become columns.
void note_left_out(Input& input, const std::vector<std::string>& names);

}  // namespace tucana
