#include "gravity/pair_sums.hpp"

#include <utility>

#include "core/errors.hpp"
#include "core/moments.hpp"
#include "gravity/self_test.hpp"

namespace tucana {

std::vector<double> PairSums::operator()(const StarTable& stars, std::size_t targets, double softening) {
  if (pairs_among(stars, stars.size()) <= most_host_pairs && options.selector.empty()) {
    std::vector<double> potential = potentials_on_host(stars, softening);
    potential.resize(targets);
    return potential;
  }
  return on_device(stars, targets, softening);
}

std::vector<double> PairSums::on_device(const StarTable& stars, std::size_t targets, double softening) {
  if (device_ == nullptr) {
    opened_ = std::make_unique<Device>(with_tested_device(options));
    device_ = opened_.get();
  }
  const double pairs = pairs_among(stars, targets);
  if (pairs > (device_->info().is_cpu() ? 1e10 : 1e12) && !std::exchange(warned_, true)) {
    options.notify(
        fmt::format("summing {:.2g} pairs in double precision for the potential; this takes a while", pairs));
  }
  if (!sum_) sum_.emplace(*device_);
  return (*sum_)(stars, softening, targets);
}

}  // namespace tucana
