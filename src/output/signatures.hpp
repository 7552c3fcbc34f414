#pragma once

#include <string_view>

#include "output/tables.hpp"

/// What each file of a run starts with, in every release. It tells them from others of the same name.
namespace tucana::signatures {

constexpr std::string_view settings = "# The settings of this run.";
constexpr std::string_view checkpoint = "tucana checkpoint version";  ///< the name of its first record
constexpr PerTable<std::string_view> tables{"time,energy,energy_error,cluster_energy_error,",
                                            "time,jump,step_factor,", "time,kind,id1,id2,"};
constexpr const char* snapshot = "Integrator";  ///< an attribute of /Run

}  // namespace tucana::signatures
