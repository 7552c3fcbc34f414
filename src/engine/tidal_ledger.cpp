#include "engine/tidal_ledger.hpp"

namespace tucana {

void TidalLedger::open(double work) {
  earlier_work_ = work;
  accept_momentum();
}

double TidalLedger::work(const SubsystemTable& table, bool to_the_sample) {
  double sum = earlier_work_;
  int star = 0;
  for (const shared::TidalWork& work : buffers_.tidal_work.read()) {
    sum += work.done[3] + (to_the_sample && !table.is_gone(star) ? work.sampled : 0);
    ++star;
  }
  return sum;
}

Vec3 TidalLedger::own_momentum(std::span<const shared::StoredMotion> motions) {
  Vec3 sum;
  for (const shared::StoredMotion& motion : motions) sum += motion.mass * load_vec3(motion.v);
  for (const shared::TidalWork& work : buffers_.tidal_work.read()) sum -= load_vec3(work.done);
  return sum;
}

Vec3 TidalLedger::excess_velocity(const StarTable& stars, const SubsystemTable& table, double since_sync) {
  if (buffers_.guiding_centre.size() == 0) return {};
  Vec3 excess = -momentum_;
  double whole_mass = 0;
  int star = 0;
  for (const shared::TidalWork& work : buffers_.tidal_work.read()) {
    const double mass = table.masses()[star], h = since_sync - work.time;
    const Vec3 since_its_step = h * (load_vec3(work.rate) + h / 2 * load_vec3(work.change));
    excess += mass * (stars.velocity[table.first_star_of(star++)] - since_its_step) - load_vec3(work.done);
    whole_mass += mass;
  }
  return whole_mass > 0 ? excess / whole_mass : Vec3{};
}

void TidalLedger::restore_momentum() {
  if (buffers_.guiding_centre.size() == 0) return;
  const auto motions = buffers_.motion.map(buffers_.motion.all());
  double mass = 0;
  for (const shared::StoredMotion& motion : motions) mass += motion.mass;
  if (mass == 0) return;
  const Vec3 excess = (own_momentum(motions) - momentum_) / mass;
  for (shared::StoredMotion& motion : motions) store_vec3(motion.v, load_vec3(motion.v) - excess);
}

void TidalLedger::accept_momentum() {
  if (!is_idle()) momentum_ = own_momentum(buffers_.motion.read());
}

void TidalLedger::save(const StateWriter& file) const {
  if (is_idle()) return;
  file("earlier_work", earlier_work_);
  file("momentum", momentum_);
}

void TidalLedger::restore(const StateReader& file) {
  if (is_idle()) return;
  file("earlier_work", earlier_work_);
  file("momentum", momentum_);
}

}  // namespace tucana
