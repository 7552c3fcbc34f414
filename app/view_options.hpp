#pragma once

#include "declare_options.hpp"
#include "input_options.hpp"
#include "pictures/view/settings.hpp"

namespace tucana::app {

/// What `view` and `render` share. The command keeps referring to the arguments.
inline void add_view_options(Command& command, std::filesystem::path& path, ReadOptions& reading,
                             view::Settings& look) {
  command.argument("PATH", "A run folder or a particle file", true,
                   [&path](const std::string& text) { path = text; });
  command.heading("Picture");
  declare_options(command, view::options(look));
  command.flag("--no-labels", "Show only the stars", look.no_labels);
  command.heading("Input");
  add_input_options(command, reading);
}

}  // namespace tucana::app
