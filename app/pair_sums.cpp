#include "pair_sums.hpp"

#include <utility>

#include "core/errors.hpp"
#include "core/moments.hpp"

namespace tucana::app {

void PairSums::add_option(Command& command) {
  command.option("--device", "D",
                 "Where to sum the pairs of a large set: gpu, cpu, an index or part of a name",
                 [this](const std::string& text) { selector_ = text; });
}

std::vector<double> PairSums::potentials(const Particles& stars, std::size_t targets, double softening) {
  if (pairs_among(stars, stars.size()) <= host_sum_limit * host_sum_limit && selector_.empty()) {
    std::vector<double> potential = potentials_on_host(stars, softening);
    potential.resize(targets);
    return potential;
  }
  return potentials_on_device(stars, targets, softening);
}

std::vector<double> PairSums::potentials_on_device(const Particles& stars, std::size_t targets,
                                                   double softening) {
  if (device_ == nullptr) {
    opened_ = std::make_unique<Device>(DeviceOptions{.selector = selector_, .notify = tell});
    device_ = opened_.get();
  }
  const double pairs = pairs_among(stars, targets);
  if (pairs > (device_->info().is_cpu() ? 1e10 : 1e12) && !std::exchange(warned_, true)) {
    tell(
        fmt::format("summing {:.2g} pairs in double precision for the potential; this takes a while", pairs));
  }
  if (!sum_) sum_.emplace(*device_);
  return (*sum_)(stars, softening, targets);
}

}  // namespace tucana::app
