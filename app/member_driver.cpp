#include "member_driver.hpp"

#include "core/numbers.hpp"
#include "job.hpp"
#include "output/stop_signals.hpp"
#include "status_line.hpp"

namespace tucana::app {

void MemberDriver::declare(Command& command, const std::string& about_out) {
  command.heading("Output and machine");
  command.option("-o,--out", "FILE.csv", about_out, [this](const std::string& text) { out = text; });
  command.flag("--overwrite", "Replace that file, or an unfinished one from another command", overwrite);
  command.flag("--json", "Print the result as JSON", json);
  command.option("--threads", "N", "Threads on each rank (default: one for each core)",
                 [this](const std::string& text) {
                   const std::uint64_t count = parse_count(text);
                   if (count == 0 || count > 4096) throw InputError("{} is not from 1 to 4096", text);
                   threads = static_cast<int>(count);
                 });
  command.option("--device", "D",
                 "The device that helps the cores: gpu, an index or part of a name; cpu for none (default: a "
                 "GPU, if the job is large)",
                 [this](const std::string& text) { device = text; });
}

std::optional<MemberCounts> MemberDriver::run(SmallSystems systems, const std::string& fingerprint,
                                              const std::string& header, const Wanted& wanted) const {
  StatusLine status;
  const Notify notify = [&status](const std::string& message) {
    if (own_worker() == nullptr) status.tell(message);
  };
  // This comes before the threads that a driver starts. Other ranks watch for signals already.
  std::optional<StopSignals> signals;
  if (own_worker() == nullptr) signals.emplace(notify);
  SystemRunner runner(std::move(systems), {.selector = device, .notify = notify}, local_rank());
  const Members members{.fingerprint = fingerprint,
                        .threads = threads > 0 ? threads : own_cores(),
                        .work = [&runner](const Desk& desk) { runner.work(desk); }};
  if (own_worker() != nullptr) serve_members(members, *own_worker());

  Journal journal(out, header, members.fingerprint, overwrite);
  if (journal.size() > 0) tell(fmt::format("going on after the {} systems that are done", journal.size()));
  // More members are dealt as soon as any report calls for them, though an earlier one may still be running.
  MemberCounts seen = journal.counts();
  std::uint64_t end = wanted(seen);
  const auto preview = [&](const Report& report) {
    if (seen[report.kind]++ == 0) end = wanted(seen);
  };
  const auto take = [&journal](const Report& report) { journal.add(report); };
  const auto goes_on = [&] {
    journal.tend();
    if (status.due()) status.show(fmt::format("{} of {} systems", journal.size(), end));
    return !signals->received();
  };
  const bool is_done = deal(members,
                            {.first = journal.size(),
                             .end = [&end] { return end; },
                             .take = take,
                             .goes_on = goes_on,
                             .preview = preview},
                            other_ranks());
  status.erase();
  if (is_done) {
    journal.finish();
    return journal.counts();
  }
  journal.save();
  tell(
      fmt::format("stopped by a signal after {} of {} systems; {}", journal.size(), end,
                  out.empty() ? "with -o they would have been kept" : "the same command goes on from there"));
  return std::nullopt;
}

void tell_once(const std::string& message) {
  if (own_worker() == nullptr) tell(message);
}

}  // namespace tucana::app
