#pragma once

#include "io/table/table.hpp"

/// The YAML in which astropy describes a table, at the top of an ECSV file or beside a table in HDF5.
namespace tucana::table {

struct AstropyColumn {
  std::string name, unit;
  std::string datatype;  ///< such as float64 or string
  std::string subtype;   ///< such as float64[3], for arrays within cells
};

struct AstropyHeader {
  std::vector<AstropyColumn> columns;
  char delimiter = ' ';
  Table meta;  ///< without columns: the units and the time of the whole table
};

/// Throws InputError if the YAML is not valid, or is not of this kind.
AstropyHeader parse_astropy_header(const Input& input, const std::string& yaml);

std::string to_yaml(const AstropyHeader& header);

}  // namespace tucana::table
