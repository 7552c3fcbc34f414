#include "tucana/grape6.h"

#include <algorithm>
#include <limits>

#include "core/errors.hpp"
#include "grape/library.hpp"
#include "shared/grape.h"

namespace {

using namespace tucana;
using namespace tucana::grape;

struct Grape6 {
  Grape6() { card.set_time(0); }

  void start(int nj, int ni, const int* index, const Triple* x, const Triple* v, double eps2,
             const double* h2) {
    lists.clear();
    ready(card).start(nj, {.count = ni, .ids = index, .motion = {x, v}, .softening2 = eps2});
    if (h2 != nullptr) {
      radii2.assign(h2, h2 + ni);
    } else {
      radii2.assign(ni, 0);
    }
  }

  Card card{4};
  std::vector<double> radii2;  ///< of the last call's targets
  std::vector<NeighbourList> lists;
};

Grape6& grape6() { return only<Grape6>(); }

bool is_whole(const NeighbourList& list) { return std::ssize(list.members) == list.count; }

void mark_as_failed(const Results& results) {
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  for (int i = 0; i < results.count; ++i) {
    store_vec3(results.force[0][i], {nan, nan, nan});
    store_vec3(results.force[1][i], {nan, nan, nan});
    results.potential[i] = nan;
    if (results.nearest_id != nullptr) results.nearest_id[i] = -1;
  }
}

}  // namespace

int g6_open(int cluster) {
  return status_of(__func__, [&] {
    select_devices(cluster);
    open_card(grape6().card);
  });
}

int g6_open_special(int count, const int* list) {
  return status_of(__func__, [&] {
    select_devices(DeviceRequest::from_list(count, list));
    open_card(grape6().card);
  });
}

int g6_close(int /*cluster*/) {
  return status_of(__func__, [] {
    grape6().card.clear();
    grape6().lists.clear();
  });
}

int g6_npipes() {
  int count = 0;
  or_exit(__func__, [&] { count = pipelines(); });
  return count;
}

int g6_get_nj_max() { return capacity; }

int g6_set_ti(int /*cluster*/, double time) {
  return status_of(__func__, [&] { grape6().card.set_time(time); });
}

int g6_set_j_particle(int /*cluster*/, int address, int index, double time, double /*step*/, double mass,
                      const double k18[3], const double j6[3], const double a2[3], const double v[3],
                      const double x[3]) {
  return status_of(__func__, [&] {
    grape6().card.sources().write(
        address, index, mass, time,
        {load_vec3(x), load_vec3(v), 2 * load_vec3(a2), 6 * load_vec3(j6), 18 * load_vec3(k18)});
  });
}

void g6calc_firsthalf(int /*cluster*/, int nj, int ni, const int index[], double x[][3], double v[][3],
                      double /*a_old*/[][3], double /*j6_old*/[][3], const double /*phi_old*/[], double eps2,
                      const double h2[]) {
  or_exit(__func__, [&] { grape6().start(nj, ni, index, x, v, eps2, h2); });
}

int g6calc_lasthalf(int cluster, int nj, int ni, const int index[], double x[][3], double v[][3], double eps2,
                    const double h2[], double acceleration[][3], double jerk[][3], double potential[]) {
  return g6calc_lasthalf2(cluster, nj, ni, index, x, v, eps2, h2, acceleration, jerk, potential, nullptr);
}

int g6calc_lasthalf2(int /*cluster*/, int nj, int ni, const int index[], double x[][3], double v[][3],
                     double eps2, const double h2[], double acceleration[][3], double jerk[][3],
                     double potential[], int nearest[]) {
  const Results results{
      .count = ni, .force = {acceleration, jerk}, .potential = potential, .nearest_id = nearest};
  const int status = status_of("g6calc_lasthalf", [&] {
    if (!grape6().card.has_started(ni)) grape6().start(nj, ni, index, x, v, eps2, h2);
    grape6().card.collect(results);
  });
  if (status != 0 && ni <= capacity) mark_as_failed(results);
  return status;
}

int g6_read_neighbour_list(int /*cluster*/) {
  bool all_whole = true;
  const bool done = succeeds(__func__, [&] {
    grape6().lists = grape6().card.neighbours(grape6().radii2);
    all_whole = std::ranges::all_of(grape6().lists, is_whole);
  });
  return !done ? -1 : all_whole ? 0 : 1;
}

int g6_read_neighbour_list_old(int cluster) { return g6_read_neighbour_list(cluster); }

int g6_get_neighbour_list(int /*cluster*/, int target, int room, int* count, int list[]) {
  bool fits = true;
  *count = 0;
  const bool done = succeeds(__func__, [&] {
    const std::vector<NeighbourList>& lists = grape6().lists;
    if (target < 0 || target >= std::ssize(lists)) {
      throw InputError("there is no list {}: g6_read_neighbour_list has read {} since the last force call",
                       target, lists.size());
    }
    const NeighbourList& found = lists[target];
    *count = found.count;
    std::copy_n(found.members.begin(), std::min<std::ptrdiff_t>(room, std::ssize(found.members)), list);
    fits = is_whole(found) && found.count < room;
  });
  return !done ? -1 : fits ? 0 : 1;
}

void get_j_part_data(int address, int /*nj*/, double x[3], double v[3], double acceleration[3],
                     double jerk[3], double predicted_x[3], double predicted_v[3], double* mass, double* eps2,
                     int* index) {
  or_exit(__func__, [&] {
    Card& card = ready(grape6().card);
    const std::span<const double> source = card.sources().at(address);
    for (const double* from = &source[shared::source_vectors]; double* to : {x, v, acceleration, jerk}) {
      store_vec3(to, load_vec3(from));
      from += 3;
    }
    const std::array<Vec3, 3> predicted = card.predicted(address);
    store_vec3(predicted_x, predicted[0]);
    store_vec3(predicted_v, predicted[1]);
    *mass = source[shared::source_mass];
    *eps2 = 0;
    *index = static_cast<int>(source[shared::source_id]);
  });
}

int g6_set_tunit(int /*unit*/) { return 0; }
int g6_set_xunit(int /*unit*/) { return 0; }
int g6_initialize_jp_buffer(int /*cluster*/, int /*size*/) { return 0; }
int g6_flush_jp_buffer(int /*cluster*/) { return 0; }
int g6_reset(int /*cluster*/) { return 0; }
int g6_reset_fofpga(int /*cluster*/) { return 0; }

// The Fortran forms. Some callers define the C forms themselves, as wrappers of these, so the libraries are
// linked in a way that binds the calls below to the definitions above.

int g6_open_(const int* cluster) { return g6_open(*cluster); }
int g6_close_(const int* cluster) { return g6_close(*cluster); }
int g6_npipes_() { return g6_npipes(); }
int g6_get_nj_max_() { return g6_get_nj_max(); }
int g6_set_ti_(const int* cluster, const double* time) { return g6_set_ti(*cluster, *time); }

int g6_set_j_particle_(const int* cluster, const int* address, const int* index, const double* time,
                       const double* step, const double* mass, const double k18[3], const double j6[3],
                       const double a2[3], const double v[3], const double x[3]) {
  return g6_set_j_particle(*cluster, *address, *index, *time, *step, *mass, k18, j6, a2, v, x);
}

void g6calc_firsthalf_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                       double v[][3], double a_old[][3], double j6_old[][3], const double phi_old[],
                       const double* eps2, const double h2[]) {
  g6calc_firsthalf(*cluster, *nj, *ni, index, x, v, a_old, j6_old, phi_old, *eps2, h2);
}

int g6calc_lasthalf_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                     double v[][3], const double* eps2, const double h2[], double acceleration[][3],
                     double jerk[][3], double potential[]) {
  return g6calc_lasthalf(*cluster, *nj, *ni, index, x, v, *eps2, h2, acceleration, jerk, potential);
}

int g6calc_lasthalf2_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                      double v[][3], const double* eps2, const double h2[], double acceleration[][3],
                      double jerk[][3], double potential[], int nearest[]) {
  return g6calc_lasthalf2(*cluster, *nj, *ni, index, x, v, *eps2, h2, acceleration, jerk, potential, nearest);
}

int g6_read_neighbour_list_(const int* cluster) { return g6_read_neighbour_list(*cluster); }
int g6_read_neighbour_list_old_(const int* cluster) { return g6_read_neighbour_list(*cluster); }

int g6_get_neighbour_list_(const int* cluster, const int* target, const int* room, int* count, int list[]) {
  return g6_get_neighbour_list(*cluster, *target, *room, count, list);
}

int g6_set_tunit_(const void* /*unit*/) { return 0; }
int g6_set_xunit_(const void* /*unit*/) { return 0; }
int g6_initialize_jp_buffer_(const int* /*cluster*/, const int* /*size*/) { return 0; }
int g6_flush_jp_buffer_(const int* /*cluster*/) { return 0; }
int g6_reset_(const int* /*cluster*/) { return 0; }
int g6_reset_fofpga_(const int* /*cluster*/) { return 0; }
