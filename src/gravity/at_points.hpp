#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/field.hpp"
#include "core/star_table.hpp"
#include "device/device.hpp"

namespace tucana {

class DirectSum;

struct PointGravity {
  Vec3 acceleration;
  double potential = 0;
};

/// Sums the gravity of stars and a field at any points, in double precision. Its kernels are built at the
/// first call.
class GravityAtPoints {
 public:
  explicit GravityAtPoints(Device& device);
  ~GravityAtPoints();

  /// Throws InputError for a point at which the gravity is not finite.
  std::vector<PointGravity> operator()(const StarTable& stars, double softening, const Field& field,
                                       std::span<const Vec3> points);

 private:
  Device& device_;
  std::unique_ptr<DirectSum> sum_;
};

}  // namespace tucana
