#include "physics/stellar/single.hpp"

#include "physics/stellar/supernova.hpp"
#include "physics/stellar/wind.hpp"

namespace tucana::stellar {
namespace {

double step_of(const Star& star, double wind) {
  return star.is_exploding() ? 0 : min(star.longest_step(), step_for_loss(star, wind));
}

}  // namespace

double Single::next_step() const { return step_of(star, wind_rate(star)); }

void Single::step(double end, const Prescriptions& prescriptions, History& history) {
  if (!star.is_exploding()) {
    const double wind = wind_rate(star), dt = min(step_of(star, wind), end - time);
    const double R = star.radius(), slowing = braking(star, R, wind).mean_over(dt, star.angular_speed(R));
    star.set_spin(star.state().spin * exp(-slowing * dt));
    star.advance(dt, mass_after_loss(star, wind * dt));
    time = dt == end - time ? end : time + dt;
  }
  if (star.is_exploding()) {
    const StarState before = star.state();
    const Vec3 gained = explode(star, prescriptions);
    kick += gained;
    sudden_loss += before.mass - star.mass();
    history.push_back({.time = time, .star = before, .outcome = star.state(), .kick = gained});
  }
}

void Single::evolve_to(double end, const Prescriptions& prescriptions, History& history) {
  while (time < end || star.is_exploding()) step(max(time, end), prescriptions, history);
}

}  // namespace tucana::stellar
