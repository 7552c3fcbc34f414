#pragma once

#include "command.hpp"

namespace tucana::app {

// Each declares one subcommand, and is defined in the file of that name.

}  // namespace tucana::app
