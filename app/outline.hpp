// What the program tells about itself, beyond --help.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace tucana::app {

struct OptionOutline {
  std::vector<std::string> flags;  ///< like "-o" and "--out"; none for an argument without a name in front
  std::string value;               ///< as the help shows it; empty for a switch
  std::string help, heading;
};

struct CommandOutline {
  std::string name, summary, footer;
  std::vector<OptionOutline> options;
};

/// The version, and what was built in.
std::string version_text();

/// tucana(1), in roff.
std::string manual_page(std::span<const CommandOutline> commands);

/// The ways to finish the last of `words`, which are those after the program's name, one on each line.
/// Nothing where a file name is as likely.
std::string completions(std::span<const CommandOutline> commands, std::span<const std::string> words);

}  // namespace tucana::app
