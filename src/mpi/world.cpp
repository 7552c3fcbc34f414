// The only file that calls MPI. Its default error handler ends the whole job.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>

#include "core/errors.hpp"
#include "parallel/mpi_world.hpp"
#include "parallel/rank.hpp"

namespace tucana {
namespace {

/// MPI counts bytes in an int.
constexpr std::size_t longest_message = 1 << 30;

bool all_done(std::vector<MPI_Request>& requests) {
  int done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
  if (done != 0) requests.clear();
  return done != 0;
}

/// The cores that this process may run on, divided by the ranks of `node` that may run on any of them.
int share_of_cores(MPI_Comm node) {
  cpu_set_t own{};
  sched_getaffinity(0, sizeof own, &own);
  int neighbours = 0;
  MPI_Comm_size(node, &neighbours);
  std::vector<cpu_set_t> all(neighbours);
  MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
  int rivals = 0;
  for (cpu_set_t& common : all) {
    CPU_AND(&common, &common, &own);
    rivals += CPU_COUNT(&common) > 0 ? 1 : 0;
  }
  return std::max(1, CPU_COUNT(&own) / std::max(rivals, 1));
}

/// Open MPI needs a component for that, which Debian's lacks and version 5 has dropped.
bool speaks_pmi() {
#ifdef OPEN_MPI
  int threading = 0, index = 0;
  MPI_T_init_thread(MPI_THREAD_SINGLE, &threading);
  const bool has_component = MPI_T_cvar_get_index("pmix_s2_priority", &index) == MPI_SUCCESS ||
                             MPI_T_cvar_get_index("pmix_s1_priority", &index) == MPI_SUCCESS;
  MPI_T_finalize();
  return has_component;
#else
  return true;
#endif
}

class World final : public MpiWorld {
 public:
  World() {
    int threading = 0, size = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_dup(MPI_COMM_WORLD, &for_notes_);

    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    host.assign(name.data(), length);

    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    cores = share_of_cores(node);
    int head = rank;
    MPI_Bcast(&head, 1, MPI_INT, 0, node);
    MPI_Comm_free(&node);
    node_heads.resize(size);
    MPI_Allgather(&head, 1, MPI_INT, node_heads.data(), 1, MPI_INT, MPI_COMM_WORLD);
  }

  void post(int to, Note note) override {
    if (is_stranded_) return;
    if (all_done(posts_)) posted_.clear();
    const std::string& bytes = posted_.emplace_back(std::move(note.bytes));
    MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, to, note.kind, for_notes_,
              &posts_.emplace_back());
  }

  std::optional<Note> take_note() override {
    int has_come = 0, size = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, for_notes_, &has_come, &status);
    if (has_come == 0) return {};
    MPI_Get_count(&status, MPI_BYTE, &size);
    Note note{static_cast<Note::Kind>(status.MPI_TAG), std::string(size, '\0'), status.MPI_SOURCE};
    MPI_Recv(note.bytes.data(), size, MPI_BYTE, note.from, note.kind, for_notes_, MPI_STATUS_IGNORE);
    return note;
  }

  void send(int to, std::span<const std::byte> data) override {
    for_each_piece(data, longest_message, [&](std::span<const std::byte> piece) {
      MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
                &sends_.emplace_back());
    });
  }

  void receive(int from, std::span<std::byte> data) override {
    for_each_piece(data, longest_message, [&](std::span<std::byte> piece) {
      MPI_Irecv(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, from, 0, MPI_COMM_WORLD,
                &receives_.emplace_back());
    });
  }

  bool has_sent() override { return all_done(sends_); }
  bool has_received() override { return all_done(receives_); }

  /// MPI cannot take a transfer back, but moves none unless it is called.
  void abandon() override { is_stranded_ = !sends_.empty() || !receives_.empty(); }

  void finish() override {
    if (is_stranded_) abort(EXIT_FAILURE);
    MPI_Waitall(static_cast<int>(posts_.size()), posts_.data(), MPI_STATUSES_IGNORE);
    MPI_Comm_free(&for_notes_);
    MPI_Finalize();
  }

  [[noreturn]] void abort(int status) override {
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
  }

 private:
  MPI_Comm for_notes_ = MPI_COMM_NULL;
  std::vector<MPI_Request> posts_, sends_, receives_;
  std::deque<std::string> posted_;
  bool is_stranded_ = false;
};

}  // namespace
}  // namespace tucana

extern "C" const tucana::MpiModule tucana_module{
    []() -> std::unique_ptr<tucana::MpiWorld> { return std::make_unique<tucana::World>(); },
    tucana::speaks_pmi};
