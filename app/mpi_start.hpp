#pragma once

#include <csignal>
#include <memory>

#include "parallel/mpi_world.hpp"

namespace tucana::app {

/// Joins the other ranks. MPI's start has no time limit and cannot be interrupted, so meanwhile a thread says
/// what the process is waiting for, and ends it on a stopping signal or after ten minutes. `stop_signals`
/// must be blocked.
std::unique_ptr<MpiWorld> start_mpi(const sigset_t& stop_signals);

}  // namespace tucana::app
