#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

// The members of an ensemble are dealt out in batches, to whichever thread of whichever rank is free.
namespace tucana {

class Partners;
class Worker;

/// What a member leaves.
struct Report {
  std::string kind;  ///< by which it is counted
  std::string rows;  ///< of the table of results
};

/// Members with consecutive numbers.
struct MemberBatch {
  /// Batches are of this size while a thousand members or more are left for each thread.
  static constexpr std::uint64_t largest = 64;
  std::uint64_t first = 0, end = 0;
};

/// Reports with the numbers of their members, in any order.
using NumberedReports = std::vector<std::pair<std::uint64_t, Report>>;

/// Where one thread gets its members and leaves their reports.
struct Desk {
  /// Returns nothing if no batch is ready. If it `waits`, it does so only once the dealing is over.
  std::function<std::optional<MemberBatch>(bool waits)> draw;
  std::function<void(NumberedReports)> hand_in;
  std::stop_token stop;
};

/// How this process runs members.
struct Members {
  /// It is called on several threads at once, and its result must depend on the number of the member alone.
  std::function<Report(std::uint64_t member, const std::stop_token& stop)> run;
  std::string fingerprint;  ///< all ranks must have the same
  int threads = 1;
  /// It may take the place of `run`, to have many members in hand at once. Each thread calls it once.
  std::function<void(const Desk&)> work;
};

/// What rank 0 does with them, on the calling thread.
struct Collector {
  std::uint64_t first = 0;
  /// The number of the first member that is not wanted. It may grow as reports come in.
  std::function<std::uint64_t()> end;
  /// It gets the reports in order of their members.
  std::function<void(Report)> take;
  /// It is asked often. After a no, members in hand are told to stop, and their reports are dropped.
  std::function<bool()> goes_on = [] { return true; };
  /// Whether members are long, and save their own work. They are then dealt singly, and after a no each still
  /// reports, though it is told to stop at once.
  bool are_runs = false;
  /// It sees each report as it comes in, in any order and before `take`.
  std::function<void(const Report&)> preview = [](const Report& /*report*/) {};
};

/// Returns true if every member has reported. Memory is bounded however many there are. `partners` may be
/// null.
bool deal(const Members& members, const Collector& collector, Partners* partners);

/// The other end of that, within Worker::serve. It ends only with the rank's dismissal.
[[noreturn]] void serve_members(const Members& members, Worker& worker);

/// How many cores this process may run on.
int usable_cores();

}  // namespace tucana
