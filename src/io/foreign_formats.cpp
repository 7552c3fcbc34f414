#include "io/foreign_formats.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/binary/records.hpp"

namespace tucana {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view name;
  std::string_view magic;   ///< the bytes that it starts with
  std::string_view mark;    ///< which must also be among its first bytes
  std::string_view python;  ///< with {} for the file's name
};

constexpr std::string_view by_astropy = "from astropy.table import Table; Table.read({}).write('stars.ecsv')";
constexpr std::string_view by_excel = "import pandas; pandas.read_excel({}).to_csv('stars.csv', index=False)";
constexpr std::string_view by_pickle =
    "import pandas; pandas.DataFrame(pandas.read_pickle({})).to_csv('stars.csv', index=False)";
constexpr std::string_view by_pynbody =
    "import numpy, pynbody; s = pynbody.load({}); numpy.savetxt('stars.txt', numpy.c_[s['mass'], s['pos'], "
    "s['vel']])";

constexpr ForeignFormat formats[] = {
    {"Parquet", "PAR1", "",
     "from astropy.table import Table; Table.read({}, format='parquet').write('stars.ecsv')"},
    {"Feather", "ARROW1", "", "import pandas; pandas.read_feather({}).to_csv('stars.csv', index=False)"},
    {"a NumPy array (.npy)", "\x93NUMPY", "",
     "import numpy, pandas; pandas.DataFrame(numpy.load({})).to_csv('stars.csv', index=False)"},
    {"a NumPy archive (.npz)", "PK\x03\x04", ".npy",
     "import numpy; from astropy.table import Table; Table(dict(numpy.load({}))).write('stars.ecsv')"},
    {"an Excel workbook", "PK\x03\x04", "xl/", by_excel},
    {"an Excel workbook", "\xD0\xCF\x11\xE0", "", by_excel},
    {"an OpenDocument spreadsheet", "PK\x03\x04", "opendocument.spreadsheet", by_excel},
    {"a Python pickle, which only a trusted source may give you", "\x80\x02", "", by_pickle},
    {"a Python pickle, which only a trusted source may give you", "\x80\x03", "", by_pickle},
    {"a Python pickle, which only a trusted source may give you", "\x80\x04", "", by_pickle},
    {"a Python pickle, which only a trusted source may give you", "\x80\x05", "", by_pickle},
    {"a VOTable", "<", "<VOTABLE", by_astropy},
    {"an HTML table", "<", "<table",
     "from astropy.table import Table; Table.read({}, format='ascii.html').write('stars.ecsv')"},
    {"ASDF", "#ASDF", "",
     "from astropy.table import Table; Table.read({}, format='asdf').write('stars.ecsv')"},
    {"an SQLite database", "SQLite format 3", "",
     "import pandas, sqlite3; pandas.read_sql('select * from TABLE_NAME', sqlite3.connect({})).to_csv("
     "'stars.csv', index=False)"},
    {"a MATLAB file", "MATLAB 5.0", "",
     "import numpy, scipy.io; numpy.savetxt('stars.txt', scipy.io.loadmat({})['VARIABLE_NAME'])"},
    {"a REBOUND archive", "REBOUND Binary File", "",
     "import numpy, rebound; numpy.savetxt('stars.txt', [[p.m, *p.xyz, *p.vxyz] for p in "
     "rebound.Simulation({}).particles])"},
    {"a big-endian Gadget snapshot", "\0\0\1\0"sv, "", by_pynbody},
};

struct Archive {
  std::string_view name, magic, command;
};

constexpr Archive archives[] = {{"bzip2", "BZh", "bunzip2 -k"},
                                {"xz",
                                 "\xFD"
                                 "7zXZ",
                                 "unxz -k"},
                                {"Zstandard", "\x28\xB5\x2F\xFD", "unzstd"},
                                {"zip", "PK\x03\x04", "unzip"},
                                {"gzip around HDF5", "\x89HDF", "gunzip -k"}};

[[noreturn]] void refuse(const Input& input, std::string_view name, std::string_view python) {
  input.fail(fmt::format("it is {}. tucana does not read that, but this line of Python converts it:\n  {}",
                         name, fmt::format(fmt::runtime(python), fmt::format("{:?}", input.file.string()))));
}

/// Tipsy has no magic number. Its header has a time, the number of bodies and then of dimensions, in either
/// byte order.
bool is_tipsy(std::string_view start) {
  if (start.size() < 28) return false;
  const auto counts = values_of<std::uint32_t>(start.substr(8, 20));
  return (counts[1] == 3 || counts[1] == 3U << 24) && (counts[2] | counts[3] | counts[4]) != 0;
}

}  // namespace

void refuse_foreign_format(const Input& input, std::string_view start) {
  for (const ForeignFormat& format : formats) {
    if (start.starts_with(format.magic) && start.find(format.mark) != std::string_view::npos)
      refuse(input, format.name, format.python);
  }
  for (const Archive& archive : archives) {
    if (!start.starts_with(archive.magic)) continue;
    input.fail(fmt::format("it is packed with {}; unpack it into a file first:\n  {} {}", archive.name,
                           archive.command, shell_word(input.file.string())));
  }
  if (is_tipsy(start)) refuse(input, "a Tipsy snapshot", by_pynbody);
}

void refuse_pandas_store(const Input& input) {
  refuse(input, "a pandas HDF5 store", "import pandas; pandas.read_hdf({}).to_csv('stars.csv', index=False)");
}

void refuse_layout(const Input& input, std::string_view cause) {
  input.fail(fmt::format(
      "{}. tucana reads text tables (m x y z vx vy vz, named columns, ECSV, IPAC and MRT), FITS and HDF5 "
      "tables, "
      "and the snapshots of AMUSE, Gadget, NBODY6++GPU, NEMO and Starlab. For PeTar's binary snapshots, run "
      "petar.format.transfer first",
      cause));
}

}  // namespace tucana
