#include "io/options.hpp"

namespace tucana {

Options read_options(ReadOptions& options) {
  const auto row = [&](std::string name, std::string label, std::string help, std::string& value) {
    return Option{std::move(name), std::move(label), std::move(help),
                  [&options, &value](const std::string& text) {
                    value = text;
                    check_options(options);
                  },
                  [&value] { return value.empty() ? std::nullopt : std::optional(value); }};
  };
  return {
      row("units", "U", "nbody (G = 1), or mass,length,speed such as Msun,pc,km/s", options.units),
      row("format", "F",
          "The layout, where the content cannot tell, or a frame or table, as in amuse:2 or fits:STARS. One "
          "of " +
              format_names(),
          options.format),
      row("columns", "LIST", "The columns of a table, such as x,y,z,vx,vy,vz,m; the name skip drops one",
          options.columns),
  };
}

}  // namespace tucana
