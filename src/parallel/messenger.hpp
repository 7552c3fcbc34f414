#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tucana {

/// A short message, which may come at any time.
struct Note {
  enum Kind : int {
    // From rank 0.
    order,
    dismissal,
    // To rank 0.
    answer,
    stop_request,
    failure,
    refusal,  ///< a failure through bad input
    farewell,
  };

  Kind kind{};
  std::string bytes;
  int from = 0;
};

/// Carries bytes between the ranks of a job, which are the processes of MPI or the threads of one process. No
/// call waits for another rank. Between two ranks, notes keep their order, and so do blocks of data.
class Messenger {
 public:
  virtual ~Messenger() = default;

  virtual void post(int to, Note note) = 0;
  virtual std::optional<Note> take_note() = 0;

  /// These two start a transfer, of the same size on both sides. Its memory is in use until it is done.
  virtual void send(int to, std::span<const std::byte> data) = 0;
  virtual void receive(int from, std::span<std::byte> data) = 0;
  /// Whether all such transfers are done. They may move only while these are called.
  virtual bool has_sent() = 0;
  virtual bool has_received() = 0;
  /// Leaves the memory of unfinished transfers alone from now on. The job cannot go on after that.
  virtual void abandon() = 0;

  int ranks() const { return static_cast<int>(node_heads.size()); }

  int rank = 0;
  std::vector<int> node_heads;  ///< for each rank, the lowest rank on its machine
};

}  // namespace tucana
