#include "models/model.hpp"

#include "core/errors.hpp"
#include "core/moments.hpp"
#include "models/random.hpp"

namespace tucana {

Particles make_model(const ModelSettings& settings, const PotentialSum& potentials,
                     const Notify& /*notify*/) {
  if (settings.n < 2) throw InputError("a model needs -n, with at least 2 stars");
  Random random(settings.seed, Random::Stream::sphere);
  Particles stars;
  for (std::size_t i = 0; i < settings.n; ++i) {
    const double r = 1 / std::sqrt(std::pow(0.999 * random.uniform(), -2.0 / 3) - 1);
    double q = random.uniform();
    while (0.1 * random.uniform() > q * q * std::pow(1 - q * q, 3.5)) q = random.uniform();
    const Vec3 x = r * random.direction();
    const Vec3 v = q * std::sqrt(2 / std::sqrt(1 + r * r)) * random.direction();
    stars.add(1 / static_cast<double>(settings.n), x, v);
  }
  const Moments sums = moments(stars);
  const double Q = settings.virial_ratio;
  const double U = -1 / (4 * (1 - Q));
  const double length = potential_energy(stars, potentials(stars, stars.size())) / U;
  const double speed = std::sqrt(-Q * U / sums.internal_kinetic);
  for (Vec3& x : stars.position) x = length * (x - sums.centre_of_mass);
  for (Vec3& v : stars.velocity) v = speed * (v - sums.mean_velocity);
  return stars;
}

}  // namespace tucana
