#include "device/profiler.hpp"

#include <algorithm>

namespace tucana {

std::size_t Profiler::entry(const std::string& name) {
  const auto found = std::ranges::find(entries_, name, [](const Entry& e) { return e.total.name; });
  if (found != entries_.end()) return found - entries_.begin();
  entries_.push_back({.total = {.name = name}});
  return entries_.size() - 1;
}

cl::Event* Profiler::watch(const std::string& name, double bytes) {
  if (!on_) return nullptr;
  constexpr std::size_t most_unread = 1024;
  if (unread_.size() >= most_unread) read_oldest_event();
  unread_.push_back({entry(name), {}});
  entries_[unread_.back().entry].total.bytes += bytes;
  return &unread_.back().event;
}

void Profiler::read_oldest_event() {
  const auto [index, event] = std::move(unread_.front());
  unread_.pop_front();
  if (event() == nullptr) return;  // its enqueue failed
  TimingRow& row = entries_[index].total;
  check(event.wait(), "time", row.name);
  const auto seconds_between = [](cl_ulong from, cl_ulong to) {
    return to > from ? 1e-9 * static_cast<double>(to - from) : 0;
  };
  const cl_ulong start = event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
  row.calls += 1;
  row.queued_seconds += seconds_between(event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>(), start);
  row.seconds += seconds_between(start, event.getProfilingInfo<CL_PROFILING_COMMAND_END>());
}

void Profiler::count_interactions(const std::string& name, double interactions) {
  if (on_ && interactions > 0) entries_[entry(name)].total.interactions += interactions;
}

void Profiler::add_phase(const std::string& kernel, const TimingRow& phase) {
  if (!on_ || phase.calls == 0) return;
  std::vector<TimingRow>& phases = entries_[entry(kernel)].phases;
  auto row = std::ranges::find(phases, phase.name, &TimingRow::name);
  if (row == phases.end()) row = phases.insert(row, {.name = phase.name, .is_phase = true});
  row->calls += phase.calls;
  row->seconds += phase.seconds;
  row->interactions += phase.interactions;
}

Timing Profiler::report() {
  if (!on_) return {};
  while (!unread_.empty()) read_oldest_event();
  Timing timing{.build_seconds = build_seconds_};
  double accounted = build_seconds_;
  for (const auto& [total, phases] : entries_) {
    timing.rows.push_back(total);
    accounted += total.seconds;
    double weight = 0;
    for (const TimingRow& phase : phases) weight += phase.seconds;
    if (weight == 0) continue;  // the device has no clock that a kernel can read
    for (TimingRow phase : phases) {
      phase.seconds *= total.seconds / weight;
      timing.rows.push_back(phase);
    }
  }
  timing.host_seconds = std::max(0.0, since_opening_.seconds() - accounted);
  return timing;
}

}  // namespace tucana
