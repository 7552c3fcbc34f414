#pragma once

#include "command.hpp"
#include "ensemble/journal.hpp"
#include "ensemble/system_runner.hpp"

namespace tucana::app {

/// What `ensemble` and `scatter` share: the table of results, threads and ranks, signals and progress.
struct MemberDriver {
  std::filesystem::path out;
  bool overwrite = false, json = false;
  int threads = 0;  ///< 0 for one on each core
  std::string device;

  /// The command keeps referring to this object.
  void declare(Command& command, const std::string& about_out);

  /// How many members are wanted, as far as the kinds so far show. A new kind never makes it less.
  using Wanted = std::function<std::uint64_t(const MemberCounts&)>;
  /// Runs the members, or those that an earlier command left, and returns their counts; nothing if a signal
  /// stopped it. On other ranks than 0 it does not return.
  std::optional<MemberCounts> run(SmallSystems systems, const std::string& fingerprint,
                                  const std::string& header, const Wanted& wanted) const;
};

/// Like `tell`, but silent on other ranks than 0.
void tell_once(const std::string& message);

}  // namespace tucana::app
