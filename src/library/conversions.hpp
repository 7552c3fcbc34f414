// Between the library's plain structs and tucana's own.
#pragma once

#include "session/session.hpp"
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

/// Returns the best tested device that `selector` names. An empty `tell` drops its messages.
std::shared_ptr<Device> open_device(const std::string& selector, Notify tell);
/// Returns a new simulation, after the checks that the input of a run gets.
std::unique_ptr<Session> start(const v0::Cluster& cluster, const Settings& settings,
                               const std::shared_ptr<Device>& device, bool backwards = false);
Report report_of(const InnerSimulation& simulation);

}  // namespace tucana::library
