#include "tucana/sixth_order.h"

#include "core/errors.hpp"
#include "grape/library.hpp"
#include "shared/grape.h"

namespace {

using namespace tucana;
using namespace tucana::grape;

bool wants_negative_potential() {
  const std::string_view sign = setting("TUCANA_SIXTH_ORDER_POTENTIAL");
  if (sign.empty() || sign == "negative") return !sign.empty();
  throw InputError("TUCANA_SIXTH_ORDER_POTENTIAL is '{}', but must be 'negative' or unset", sign);
}

struct SixthOrder {
  Card card{6};
  std::vector<double> softening2;  ///< of each source, only to be read back
};

SixthOrder& sixth_order() { return only<SixthOrder>(); }

}  // namespace

void initialize() {
  or_exit(__func__, [] {
    if (sixth_order().card.is_attached()) return;
    select_devices(0);
    open_card(sixth_order().card);
  });
}

void initialize_special(int count, const int* list) {
  or_exit(__func__, [&] {
    select_devices(DeviceRequest::from_list(count, list));
    open_card(sixth_order().card);
  });
}

void set_j_particle(int address, const double x[3], const double v[3], const double acceleration[3],
                    const double jerk[3], const double snap[3], const double crackle[3], double mass,
                    double time, int id, double eps2) {
  or_exit(__func__, [&] {
    SourceTable& table = sixth_order().card.sources();
    table.write(address, id, mass, time,
                {load_vec3(x), load_vec3(v), load_vec3(acceleration), load_vec3(jerk), load_vec3(snap),
                 load_vec3(crackle)});
    sixth_order().softening2.resize(table.size());
    sixth_order().softening2[address] = eps2;
  });
}

void predict_all(double time, int /*nj*/) {
  or_exit(__func__, [&] { sixth_order().card.predict_now(time); });
}

void no_predict_all(double /*time*/, int /*nj*/) {
  or_exit(__func__, [] { sixth_order().card.stop_predicting(); });
}

void pick_up_predictor_2(int address, int* id, double* mass, double* eps2, double x[3], double v[3],
                         double acceleration[3]) {
  or_exit(__func__, [&] {
    Card& card = ready(sixth_order().card);
    const std::span<const double> source = card.sources().at(address);
    *id = static_cast<int>(source[shared::source_id]);
    *mass = source[shared::source_mass];
    *eps2 = sixth_order().softening2[address];
    const std::array<Vec3, 3> predicted = card.predicted(address);
    store_vec3(x, predicted[0]);
    store_vec3(v, predicted[1]);
    store_vec3(acceleration, predicted[2]);
  });
}

void calc_force_on_predictors(int ni, int nj, const int id[], double x[][3], double v[][3],
                              double acceleration[][3], const double /*mass*/[], const double eps2[],
                              double new_acceleration[][3], double new_jerk[][3], double new_snap[][3],
                              double new_crackle[][3], double potential[], int nearest[],
                              double nearest_r2[]) {
  or_exit(__func__, [&] {
    const bool always_negative = wants_negative_potential();
    Card& card = ready(sixth_order().card);
    card.start(nj, {.count = ni, .ids = id, .motion = {x, v, acceleration}, .own_softening2 = eps2});
    card.collect({.count = ni,
                  .force = {new_acceleration, new_jerk, new_snap},
                  .potential = potential,
                  .nearest_id = nearest,
                  .nearest_distance2 = nearest_r2});
    for (int i = 0; i < ni; ++i) {
      store_vec3(new_crackle[i], {});
      nearest_r2[i] += eps2[i];
      // MI6 negates the potential of its stars, but not that of its field probes.
      if (id[i] >= 0 && !always_negative) potential[i] = -potential[i];
    }
  });
}
