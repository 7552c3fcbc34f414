#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace tucana {

/// The CSV files that grow with a run. Each is cut back when an interval is redone or a run resumed.
enum Table : std::size_t { log_table, redo_table, event_table };

constexpr std::array<std::string_view, 3> table_files{"log.csv", "redos.csv", "events.csv"};

template <class T>
using PerTable = std::array<T, table_files.size()>;

}  // namespace tucana
