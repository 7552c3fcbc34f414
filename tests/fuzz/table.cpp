// The formats that tucana parses itself. The input is the file, so any such file serves as a seed; its length
// picks the options.

#include "round_trip.hpp"

namespace tucana::fuzz {

void try_input(Choices choices) {
  static const ReadOptions options[] = {{},
                                        {},
                                        {},
                                        {},
                                        {.units = "nbody"},
                                        {.units = "kg,m,m/s"},
                                        {.columns = "x [au],y,z,vx,vy,vz,m,skip,name"},
                                        {.format = "petar"},
                                        {.format = "nemo"},
                                        {.format = "mcluster"},
                                        {.format = "counted"}};
  const std::string_view text = choices.bytes();
  if (text.starts_with("\x89HDF") || text.starts_with("SIMPLE") || text.starts_with("\x1f\x8b")) return;
  const Input input = read_particles(file_with("table", text), options[text.size() % std::size(options)]);
  require_round_trip(input.stars, text.size());
}

}  // namespace tucana::fuzz
