#pragma once

#include <optional>

#include "io/text/body.hpp"

/// Text formats whose header describes each column in a grammar of its own. Each function returns nothing if
/// the text is not of its format, and throws InputError if it is but its header is broken.
namespace tucana::text {

struct Description {
  table::Table table;  ///< without values
  Body body;
};

/// astropy's Enhanced CSV.
std::optional<Description> describe_ecsv(const Input& input, std::string_view text);

/// IPAC's tables, whose headings stand between bars.
std::optional<Description> describe_ipac(const Input& input, std::string_view text);

/// The machine-readable tables of the AAS and the CDS, with their "Byte-by-byte Description".
std::optional<Description> describe_mrt(const Input& input, std::string_view text);

/// AMUSE's `amuse-txt`, with a `#COL` line for each column.
std::optional<Description> describe_amuse_text(const Input& input, std::string_view text);

}  // namespace tucana::text
