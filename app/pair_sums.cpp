#include "pair_sums.hpp"

#include "core/moments.hpp"
#include "gravity/potential.hpp"

namespace tucana::app {

void PairSums::add_option(Command& command) {
  command.option("--device", "D", "Where to sum the pairs of a large set: gpu, cpu, an index or part of a name",
                 [this](const std::string& text) { selector_ = text; });
}

double PairSums::potential_energy(const Particles& stars) {
  return tucana::potential_energy(stars, potentials_on_host(stars, 0));
}

}  // namespace tucana::app
