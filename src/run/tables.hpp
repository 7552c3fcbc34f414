#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace tucana {

/// The CSV files that grow with a run. Each is cut back when an interval is redone or a run resumed.
enum Table : std::size_t { log_table, redo_table, event_table };

struct TableFile {
  std::string_view name, header;
};

constexpr std::array<TableFile, 3> table_files{{
    {"log.csv",
     "time,energy,energy_error,cluster_energy_error,momentum_error,angular_momentum_error,kinetic,potential,"
     "steps,blocks,step_factor,"
     "core_radius,core_density,r01,r05,r10,r25,r50,r75,r90,bound_mass,binaries,hard_binaries,hardest_binary,"
     "centre_x,centre_y,centre_z,wall_time\n"},
    {"redos.csv", "time,jump,step_factor,id1,id2,shortest_step\n"},
    {"events.csv", "time,kind,id1,id2,a,e,former_partner1,former_partner2\n"},
}};

template <class T>
using PerTable = std::array<T, table_files.size()>;

}  // namespace tucana
