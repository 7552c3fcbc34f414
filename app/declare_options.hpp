#pragma once

#include "command.hpp"
#include "core/option.hpp"

namespace tucana::app {

/// Puts the rows on the command line. The settings that they refer to must outlive the parsing.
inline void declare_options(Command& command, const Options& options) {
  for (const Option& option : options) {
    const std::string short_form = option.letter == 0 ? "" : std::string{'-', option.letter, ','};
    command.option(short_form + option.flag(), option.label, option.help, option.set, option.repeatable);
  }
}

}  // namespace tucana::app
