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
  return size == nullptr ? 1 : static_cast<int>(parse_count(size));
}

std::unique_ptr<MpiWorld> join_mpi_world() {
  std::unique_ptr<MpiWorld> world = load_module<MpiModule>().join();
  if (const int found = world->ranks(); found != launched_ranks()) {
    world->finish();
    throw Error(
        "{} ranks were started, but MPI finds {}. Use the launcher of the MPI that tucana was built with",
        launched_ranks(), found);
  }
  return world;
}

}  // namespace tucana
