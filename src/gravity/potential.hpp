#pragma once

#include <memory>
#include <vector>

#include "core/star_table.hpp"
#include "device/device.hpp"

namespace tucana {

class DirectSum;

/// The potential at each of the first `targets` stars from all the others, in the stars' units: a full
/// sum in double precision. Keeps its kernels and buffers from call to call.
class Potentials {
 public:
  explicit Potentials(Device& device);
  ~Potentials();
  std::vector<double> operator()(const StarTable& stars, double softening, std::size_t targets);

 private:
  std::unique_ptr<DirectSum> sum_;
};

/// The same for every star, on one host core: for sets too small to be worth opening a device.
std::vector<double> potentials_on_host(const StarTable& stars, double softening);

}  // namespace tucana
