// Between the library's plain structs and tucana's own.
#pragma once

#include "simulation/simulation.hpp"
#include "tucana/tucana.hpp"

namespace tucana::library {

/// The public header tucana/simulation.hpp uses these names too, and so must come after this one.
using InnerSimulation = Simulation;
using InnerEvent = Event;

inline Vec3 to_vector(const std::array<double, 3>& v) { return {v[0], v[1], v[2]}; }
inline std::array<double, 3> to_array(Vec3 v) { return {v.x, v.y, v.z}; }

StarTable to_table(const std::vector<Star>& stars);
/// Throws InputError if it has no stars, or if their IDs are not distinct.
StarTable to_table(const v0::Cluster& cluster);
v0::Cluster to_cluster(const StarTable& stars);
/// The same, in order of ID.
v0::Cluster to_sorted_cluster(const StarTable& stars);

/// Returns a new simulation, after the checks that the input of a run gets.
InnerSimulation start(const v0::Cluster& cluster, const Settings& settings, Device& device,
                      bool backwards = false);
Report report_of(const InnerSimulation& simulation);

/// Keeps a simulation's final events, and tells of its redos.
struct Listener : Observer {
  explicit Listener(Notify tell) : notify(std::move(tell)) {}
  void events_are_final(std::span<const Event> more) override {
    events.insert(events.end(), more.begin(), more.end());
  }
  void redo_begins(const Redo& redo) override { notify(redo.cause + "; redoing that with shorter steps"); }

  Notify notify;
  std::vector<Event> events;
};

/// Does `work`, and adds the library's advice to an AccuracyError.
auto with_advice(const auto& work) {
  try {
    return work();
  } catch (const AccuracyError& error) {
    throw AccuracyError(error, " Try a smaller eta or dt, more softening or a larger max-error.");
  }
}

}  // namespace tucana::library
