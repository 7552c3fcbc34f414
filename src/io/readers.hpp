#pragma once

#include "io/hdf5.hpp"
#include "io/request.hpp"

/// The readers behind `read_particles`. Each fills `input`, whose `file` is set, with the stars in the file's
/// own units, and names the format. The IDs may be missing or repeated, and the values are not yet checked.
namespace tucana {

/// Whether this value of --format is a text layout that the content may not reveal.
bool is_free_text_format(std::string_view format);

/// Any text format.
void read_text(Input& input, std::string text, const Request& request);

bool is_starlab(std::string_view text);
void read_starlab(Input& input, std::string_view text, const Request& request);

/// NEMO's structured files, as text from `tsf` and in binary.
bool is_nemo_tsf(std::string_view text);
void read_nemo_tsf(Input& input, std::string_view text, const Request& request);
bool is_nemo_binary(std::string_view start);
void read_nemo_binary(Input& input, std::string_view bytes, const Request& request);

bool is_fits(std::string_view start);
void read_fits(Input& input, std::string bytes, const Request& request);

constexpr const char* nbody6_rotating_frame_note =
    "its run had a linear tide, so its velocities are those in the frame that turns with the cluster's "
    "orbit; the "
    "tide is not carried over";

/// NBODY6++GPU's `conf.3`, and NBODY6's `OUT3`.
bool is_conf3(std::string_view start);
void read_conf3(Input& input, std::string_view bytes, const Request& request);

/// What keeps a Gadget snapshot, in any of its formats, from being simulated.
struct GadgetTraits {
  double files = 1;
  bool is_comoving = false, has_gas = false;
};
void refuse_unsuitable_gadget(const Input& input, const GadgetTraits& traits);

bool is_gadget_binary(std::string_view start);
void read_gadget_binary(Input& input, std::string_view bytes, const Request& request);

bool is_amuse(const hdf5::Object& root);
void read_amuse(Input& input, const hdf5::Object& root, const Request& request);

/// NBODY6++GPU's `snap.40_*.h5part`.
bool is_h5part(const hdf5::Object& root);
void read_h5part(Input& input, const hdf5::Object& root, const Request& request);

/// Gadget-style HDF5, which includes tucana's own snapshots.
void read_gadget(Input& input, const hdf5::Object& root);

/// A table as astropy writes it, or a group with a dataset for each column.
void read_hdf5_table(Input& input, const hdf5::Object& root, const Request& request);

}  // namespace tucana
