#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/field.hpp"
#include "core/star_table.hpp"

namespace tucana {

/// The extra column that keeps a file's IDs where they cannot serve as such.
constexpr const char* replaced_id_column = "input_id";

/// What a file's content cannot tell, as the user typed it. Empty means not given.
struct ReadOptions {
  std::string units;    ///< as for Units::parse
  std::string format;   ///< one of `format_names`, perhaps with a frame or table as in "amuse:2"
  std::string columns;  ///< like "x,y,z,vx,vy,vz,m"
};

/// The stars of a file, in its order, and how it was read.
struct Input {
  enum class UnitsFrom { assumption, file, option };

  StarTable stars;
  std::filesystem::path file;
  std::string format;
  std::string columns;  ///< of a table, like "m x y z vx vy vz"
  UnitsFrom units_from = UnitsFrom::assumption;
  bool radius_unit_assumed = false;  ///< whether a table has radii without a unit of their own
  double softening = 0;              ///< of the run that wrote a snapshot
  Field field;                       ///< likewise
  std::vector<std::string> details;  ///< how the file was read, for those who ask
  std::vector<std::string> notes;    ///< choices made for the user, who should always be told
  std::vector<std::uint32_t> line;   ///< of each star; empty unless the file is text
  /// The options of the run that wrote a snapshot, by name, as they were given. Their bare numbers are in
  /// `recorded_units`. The values of a repeated option are on separate lines.
  std::map<std::string, std::string> recorded_options;
  Units recorded_units;

  void state_units(const Units& units) {
    stars.units = units;
    units_from = UnitsFrom::file;
  }
  /// One line with the number of stars, the format, the columns and the units that were taken.
  std::string summary() const;
  /// Like "softening 0.01 and the field mw2014"; empty if the file records neither.
  std::string recorded_physics() const;
  /// Where a star is in the file: "line 12", or "row 12" in a binary file.
  std::string place(std::size_t row) const;
  /// Throws InputError, with the file and perhaps a line named before `cause`.
  [[noreturn]] void fail(const std::string& cause, std::size_t at_line = 0) const;
  /// The same, with the place of a star.
  [[noreturn]] void fail_at_star(std::size_t row, const std::string& cause) const;
};

/// Reads any known layout, recognised by its content. There is at least one star, the IDs are distinct,
/// and all values are finite and no mass negative; otherwise an InputError names file, line and cause.
Input read_particles(const std::filesystem::path& file, const ReadOptions& options = {});

/// Throws InputError if an option is wrong whatever the file.
void check_options(const ReadOptions& options);

/// The layouts, with commas between.
std::string format_names();

}  // namespace tucana
