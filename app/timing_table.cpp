#include "timing_table.hpp"

#include <fmt/core.h>

namespace tucana::app {
namespace {

std::string duration(double seconds) {
  if (seconds >= 1) return fmt::format("{:.2f} s ", seconds);
  return seconds >= 1e-3 ? fmt::format("{:.2f} ms", 1e3 * seconds) : fmt::format("{:.2f} us", 1e6 * seconds);
}

std::string rate(const TimingRow& row) {
  if (row.seconds == 0) return {};
  if (row.interactions > 0) return fmt::format("  {:.3g} interactions/s", row.interactions / row.seconds);
  return row.bytes > 0 ? fmt::format("  {:.3g} GB/s", 1e-9 * row.bytes / row.seconds) : "";
}

}  // namespace

std::string timing_table(const Timing& timing) {
  double total = timing.build_seconds + timing.host_seconds;
  for (const TimingRow& row : timing.rows) total += row.is_phase ? 0 : row.seconds;
  const auto share = [total](double seconds) { return fmt::format("{:.1f}%", 100 * seconds / total); };

  constexpr std::string_view columns = "{:<24}{:>10}{:>12}{:>12}{:>8}{:>12}{}\n";
  std::string table = fmt::format(columns, "", "calls", "total", "mean", "share", "queued", "  rate");
  for (const TimingRow& row : timing.rows) {
    if (row.calls == 0) continue;
    table += fmt::format(columns, (row.is_phase ? "  " : "") + row.name, row.calls, duration(row.seconds),
                         duration(row.seconds / static_cast<double>(row.calls)), share(row.seconds),
                         row.is_phase ? "" : duration(row.queued_seconds), rate(row));
  }
  for (const auto& [name, seconds] :
       {std::pair{"build", timing.build_seconds}, {"host", timing.host_seconds}}) {
    table += fmt::format("{:<34}{:>12}{:>20}\n", name, duration(seconds), share(seconds));
  }
  return table;
}

}  // namespace tucana::app
