#include "gravity/at_points.hpp"

#include "core/coincident_stars.hpp"
#include "core/errors.hpp"
#include "gravity/direct_sum.hpp"

namespace tucana {

GravityAtPoints::GravityAtPoints(Device& device) : device_(device) {}
GravityAtPoints::~GravityAtPoints() = default;

std::vector<PointGravity> GravityAtPoints::operator()(const StarTable& stars, double softening,
                                                      const Field& field, std::span<const Vec3> points) {
  // The points go first, as stars without mass, since a sum is for the first of its bodies.
  StarTable all;
  for (const Vec3 x : points) {
    if (!std::isfinite(norm(x))) throw InputError("point {} is not finite", all.size());
    all.add(0, x, {});
  }
  for (std::size_t i = 0; i < stars.size(); ++i)
    all.add(stars.units.gravitational_constant() * stars.mass[i], stars.position[i], {});
  if (const auto pair = softening == 0 ? find_coincident_stars(all) : std::nullopt;
      pair && pair->first < points.size())
    throw InputError("point {} lies on a star, whose gravity is infinite there without softening",
                     pair->first);

  std::vector<shared::Body> bodies(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    bodies[i].mass = all.mass[i];
    store_vec3(bodies[i].x, all.position[i]);
  }
  if (!sum_) sum_ = std::make_unique<DirectSum>(device_, PairSum{.order = 2});
  sum_->load(bodies);
  sum_->enqueue(points.size(), softening);
  const Field now = field.at(stars.time);
  std::vector<PointGravity> results;
  for (const Gravity& gravity : sum_->results()) {
    const Vec3 x = points[results.size()];
    results.push_back({gravity.acceleration + now.acceleration(x), gravity.potential + now.potential(x)});
  }
  return results;
}

}  // namespace tucana
