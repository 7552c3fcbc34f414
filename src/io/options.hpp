#pragma once

#include "core/option.hpp"
#include "io/read.hpp"

namespace tucana {

/// The rows "units", "format" and "columns".
Options read_options(ReadOptions& options);

}  // namespace tucana
