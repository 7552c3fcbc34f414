#include "subsystems/relativity.hpp"

#include <algorithm>
#include <numbers>

#include "shared/contact.h"

namespace tucana {
namespace {

using std::numbers::pi;

/// An orbit's size and shape, in a form that keeps its digits near e = 0 and near e = 1.
struct Size {
  double a;
  double x;  ///< e^2 / (1 - e^2)

  double j2() const { return 1 / (1 + x); }
  double e2() const { return x / (1 + x); }
  double pericentre() const { return a * j2() / (1 + std::sqrt(e2())); }
};

/// The rates of one pair, averaged over its orbit.
class MeanRates {
 public:
  MeanRates(const Hierarchy& pair, const Relativity& terms)
      : terms_(terms), M_(pair.mass), nu_(pair.reduced_mass() / pair.mass), softening_(pair.softening) {}

  double mean_motion(Size s) const { return std::sqrt(M_ / cube(s.a)); }

  /// Each term's own share, to first order in it (for 2PN, the direct precession of Iorio 2020).
  double precession(Size s) const {
    const double p = s.a * s.j2(), softened = softening_ > 0 ? -1.5 * softening_ * softening_ / (p * p) : 0;
    if (!terms_.first && !terms_.second) return mean_motion(s) * softened;
    const double u = M_ / (terms_.light_speed * terms_.light_speed * p);
    const double second = 7 + (5 - 7 * nu_) * nu_ + s.e2() * (-2 + (3 + 10 * nu_) * nu_) / 8;
    return mean_motion(s) * (softened + (terms_.first ? 3 * u : 0) + (terms_.second ? u * u * second : 0));
  }

  /// The rates of a and of ln x.
  Size decay(Size s) const {
    if (!terms_.radiation) return {0, 0};
    const double e2 = s.e2();
    const double K =
        64.0 / 5 * nu_ * cube(M_ / terms_.light_speed) / (terms_.light_speed * terms_.light_speed);
    const double rate = K / (s.a * cube(s.a * s.j2()) * std::sqrt(s.j2()));
    return {-rate * s.a * (1 + 73 * e2 / 24 + 37 * e2 * e2 / 96), -rate * 19 / 6 * (1 + 121 * e2 / 304)};
  }

 private:
  const Relativity& terms_;
  double M_, nu_, softening_;
};

Size size_of(const Orbit& orbit) {
  const auto [e, j] = orbit.ellipse;
  return {orbit.a, dot(e, e) / dot(j, j)};
}

/// What an inspiral has come to.
struct Inspiral {
  Size size;
  double time = 0, anomaly = 0, turn = 0;
};

/// For `duration` or until contact, by classical Runge-Kutta.
Inspiral spiral_in(const Hierarchy& pair, double duration, const Relativity& terms) {
  using Values = double __attribute__((vector_size(4 * sizeof(double))));
  const MeanRates rates(pair, terms);
  const auto slope = [&rates](const Values& y) {
    const Size size{y[0], y[1]}, decay = rates.decay(size);
    return Values{decay.a, decay.x * size.x, rates.mean_motion(size), rates.precession(size)};
  };
  const double contact = contact_distance(pair, terms);
  const Size start = size_of(pair.orbit);
  Values y{start.a, start.x, 0, 0};
  double time = 0;
  for (double q = start.pericentre(); time < duration && q > contact; q = Size{y[0], y[1]}.pericentre()) {
    // The pericentre shrinks no faster than the orbit as a whole.
    const double shrinkage = std::clamp(1 - contact / q, 1e-6, 0.02);
    const Values k1 = slope(y);
    const double h = std::min(duration - time, -shrinkage * y[0] / k1[0]);
    const Values k2 = slope(y + h / 2 * k1), k3 = slope(y + h / 2 * k2), k4 = slope(y + h * k3);
    y += h / 6 * (k1 + 2.0 * (k2 + k3) + k4);
    time = h < duration - time ? time + h : duration;
  }
  return {{y[0], y[1]}, time, y[2], y[3]};
}

}  // namespace

double contact_distance(double m1, double R1, double m2, double R2, const Relativity& terms) {
  const double radii =
      terms.disruptions ? shared::merging_distance(m1, R1, m2, R2, 1 / terms.light_speed) : R1 + R2;
  return terms.any() ? std::max(radii, 10 * (m1 + m2) / (terms.light_speed * terms.light_speed)) : radii;
}

double contact_distance(const Hierarchy& pair, const Relativity& terms) {
  const Hierarchy &one = pair.parts[0], &other = pair.parts[1];
  return contact_distance(one.mass, one.radius, other.mass, other.radius, terms);
}

double specific_relativistic_energy(const Hierarchy& pair, Separation state, const Relativity& terms) {
  if (!terms.first) return 0;
  const double nu = pair.reduced_mass() / pair.mass, r = norm(state.r), u = pair.mass / r;
  const double v2 = dot(state.v, state.v), rdot = dot(state.r, state.v) / r;
  return (3.0 / 8 * (1 - 3 * nu) * v2 * v2 + u / 2 * ((3 + nu) * v2 + nu * rdot * rdot + u)) /
         (terms.light_speed * terms.light_speed);
}

double least_mean_pericentre(const Hierarchy& pair, const Relativity& terms) {
  const double contact = contact_distance(pair, terms);
  if (!terms.any()) return contact;
  // The last of these keeps the relativistic energy below a few hundredths of the orbit's.
  const double R_g = pair.mass / (terms.light_speed * terms.light_speed);
  return std::max({contact, 1000 * R_g, std::sqrt(300 * R_g * pair.orbit.a)});
}

MeanChange mean_change(const Hierarchy& pair, double a, shared::Ellipse ellipse, const Relativity& terms) {
  const MeanRates rates(pair, terms);
  const Size size{a, dot(ellipse.e, ellipse.e) / dot(ellipse.j, ellipse.j)}, decay = rates.decay(size);
  return {rates.precession(size), -decay.a / a, -decay.x * size.j2() / 2};
}

double precession_rate(const Hierarchy& pair, const Relativity& terms) {
  return std::abs(MeanRates(pair, terms).precession(size_of(pair.orbit)));
}

double decay_rate(const Hierarchy& pair, const Relativity& terms) {
  return -MeanRates(pair, terms).decay(size_of(pair.orbit)).a / pair.orbit.a;
}

double lifetime(const Hierarchy& pair, const Relativity& terms) {
  return decay_rate(pair, terms) > 0 ? spiral_in(pair, INFINITY, terms).time : INFINITY;
}

void advance_orbit(Hierarchy& pair, double duration, const Relativity& terms) {
  Orbit& orbit = pair.orbit;
  if (is_keplerian(pair, terms) || orbit.ellipse.j == Vec3{}) return orbit.advance(duration);
  Inspiral end{size_of(orbit)};
  if (decay_rate(pair, terms) > 0) end = spiral_in(pair, duration, terms);
  const MeanRates rates(pair, terms);
  const double turn = end.turn + rates.precession(end.size) * (duration - end.time);
  const Vec3 normal = orbit.ellipse.j / norm(orbit.ellipse.j);
  pair.specific_energy *= orbit.a / end.size.a;
  orbit.a = end.size.a;
  orbit.ellipse = {std::sqrt(end.size.e2()) * orbit.axis, std::sqrt(end.size.j2()) * normal};
  orbit.precess(turn);
  orbit.anomaly += std::remainder(end.anomaly, 2 * pi);
  orbit.advance(duration - end.time);
}

}  // namespace tucana
