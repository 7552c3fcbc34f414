#include "pair_sums.hpp"

#include "core/errors.hpp"
#include "core/moments.hpp"
#include "gravity/potential.hpp"

namespace tucana::app {

void PairSums::add_option(Command& command) {
  command.option("--device", "D",
                 "Where to sum the pairs of a large set: gpu, cpu, an index or part of a name",
                 [this](const std::string& text) { selector_ = text; });
}

Device& PairSums::device() {
  if (!device_) device_ = std::make_unique<Device>(DeviceOptions{.selector = selector_, .notify = tell});
  return *device_;
}

double PairSums::potential_energy(const Particles& stars, double softening) {
  if (stars.size() <= host_sum_limit && selector_.empty()) {
    return tucana::potential_energy(stars, potentials_on_host(stars, softening));
  }
  const double pairs = static_cast<double>(stars.size()) * static_cast<double>(stars.size());
  if (pairs > (device().info().is_cpu() ? 1e10 : 1e12)) {
    tell(fmt::format("summing {:.2g} pairs in double precision for the potential energy; this takes a while",
                     pairs));
  }
  return tucana::potential_energy(stars, potentials(device(), stars, softening, stars.size()));
}

}  // namespace tucana::app
