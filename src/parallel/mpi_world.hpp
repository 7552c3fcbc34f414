#pragma once

#include <memory>
#include <string>

#include "parallel/messenger.hpp"

namespace tucana {

/// The processes of an MPI job, as one of them sees it.
class MpiWorld : public Messenger {
 public:
  /// Leaves MPI, as every rank must.
  virtual void finish() = 0;
  /// Ends all ranks at once.
  [[noreturn]] virtual void abort(int status) = 0;

  std::string host;
  int local_rank = 0;  ///< among those on this machine
  int cores = 1;       ///< this rank's part of those that it may run on
};

struct MpiModule {
  static constexpr const char* module_name = "mpi";
  std::unique_ptr<MpiWorld> (*join)();
  /// Whether this MPI can start through PMI-1 or PMI-2. One that cannot would abort the process in `join`.
  bool (*speaks_pmi)();
};

/// How many ranks a launcher such as mpirun or srun has started; 1 if none did, or TUCANA_MPI is "off".
/// Looks only at the environment. Throws InputError if srun has started several tasks without MPI.
int launched_ranks();

/// Loads MPI, which starts threads, and meets the other launched ranks.
std::unique_ptr<MpiWorld> join_mpi_world();

}  // namespace tucana
