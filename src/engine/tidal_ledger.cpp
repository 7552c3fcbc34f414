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

void TidalLedger::restore_momentum() {
  if (is_idle()) return;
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

void TidalLedger::save(State& state) const {
  if (!is_idle())
    state.arrays["tidal_books"] = std::vector{earlier_work_, momentum_.x, momentum_.y, momentum_.z};
}

void TidalLedger::restore(const State& state) {
  if (is_idle()) return;
  const std::vector<double>& saved = state.get<double>("tidal_books", 4);
  earlier_work_ = saved[0];
  momentum_ = load_vec3(&saved[1]);
}

}  // namespace tucana
