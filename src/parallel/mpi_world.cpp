#include "parallel/mpi_world.hpp"

#include <cstdlib>

#include "core/errors.hpp"
#include "core/module.hpp"
#include "core/numbers.hpp"

namespace tucana {

int launched_ranks() {
  if (const char* wish = std::getenv("TUCANA_MPI"); wish != nullptr && *wish != '\0') {
    if (wish == std::string_view("off")) return 1;
    throw InputError("TUCANA_MPI is '{}', but can only be off", wish);
  }
  // Open MPI's mpirun; MPICH's, or srun with PMI-2; srun with PMIx.
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr) size = std::getenv("PMI_SIZE");
  if (size == nullptr && std::getenv("PMIX_RANK") != nullptr) size = std::getenv("SLURM_STEP_NUM_TASKS");
  if (size != nullptr) return static_cast<int>(parse_count(size));
  // Under `srun --pty`, only the first task has the terminal and runs what is typed.
  const char* const tasks = std::getenv("SLURM_STEP_NUM_TASKS");
  if (tasks != nullptr && parse_count(tasks) > 1 && std::getenv("SLURM_PTY_PORT") == nullptr) {
    throw InputError(
        "srun started {} tasks without MPI, and each would make the whole run by itself. Give srun "
        "--mpi=pmix to "
        "share one run, or set TUCANA_MPI=off for a run on each task",
        tasks);
  }
  return 1;
}

std::unique_ptr<MpiWorld> join_mpi_world() {
  const auto& module = load_module<MpiModule>();
  const bool is_pmi = std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr && std::getenv("PMIX_RANK") == nullptr;
  if (is_pmi && !module.speaks_pmi()) {
    throw InputError(
        "the ranks were started through PMI, as by srun --mpi=pmi2 or MPICH's mpirun, which the Open MPI "
        "that "
        "tucana was built with cannot use. Start them with srun --mpi=pmix, or with Open MPI's mpirun");
  }
  std::unique_ptr<MpiWorld> world = module.join();
  if (const int found = world->ranks(); found != launched_ranks()) {
    world->finish();
    throw Error(
        "{} ranks were started, but MPI finds {}. Use the launcher of the MPI that tucana was built with, or "
        "give srun an --mpi option that suits it: --mpi=pmix for Open MPI, --mpi=pmi2 for MPICH",
        launched_ranks(), found);
  }
  return world;
}

}  // namespace tucana
