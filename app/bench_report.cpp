#include "bench_report.hpp"

#include <cstdio>
#include <nlohmann/json.hpp>

namespace tucana::app {
namespace {

using Json = nlohmann::ordered_json;

Json figures(const bench::RunResult& run) {
  return {{"seconds", run.seconds},
          {"energy_error", run.energy_error},
          {"cluster_energy_error", run.cluster_energy_error},
          {"steps", run.counts.steps},
          {"far_steps", run.counts.far_steps},
          {"blocks", run.counts.blocks},
          {"redos", run.redos},
          {"startup_seconds", run.startup_seconds}};
}

}  // namespace

BenchReport::BenchReport(const DeviceInfo& device, bool json)
    : json_(json),
      document_(std::make_unique<Json>(Json{{"device", device.name},
                                            {"driver", device.driver},
                                            {"version", TUCANA_VERSION},
                                            {"kernels", Json::array()},
                                            {"transfers", Json::array()},
                                            {"runs", Json::array()}})) {}

BenchReport::~BenchReport() = default;

void BenchReport::print(const std::string& heading, const std::string& row) {
  std::FILE* const stream = json_ ? stderr : stdout;
  if (heading != heading_) fmt::print(stream, "{}{}\n", heading_.empty() ? "" : "\n", heading);
  heading_ = heading;
  fmt::print(stream, "  {}\n", row);
  std::fflush(stream);
}

void BenchReport::add_kernel(std::string_view kernel, Precision precision, std::size_t n,
                             bench::KernelRate rate) {
  (*document_)["kernels"].push_back({{"name", kernel},
                                     {"precision", name(precision)},
                                     {"n", n},
                                     {"targets", rate.targets},
                                     {"interactions_per_second", rate.interactions_per_second}});
  print(fmt::format("Kernels: 10^9 interactions per second, with potential, N = {}", n),
        fmt::format("{:<10}{:<15}{:>9.2f}{}", kernel, name(precision), 1e-9 * rate.interactions_per_second,
                    rate.targets < n ? fmt::format("  (for {} of the stars)", rate.targets) : ""));
}

void BenchReport::add_transfers(bool pinned, bench::TransferRates rates) {
  for (const auto& [direction, rate] :
       {std::pair{"host to device", rates.to_device}, {"device to host", rates.to_host}}) {
    (*document_)["transfers"].push_back({{"direction", direction},
                                         {"pinned", pinned},
                                         {"bytes", bench::transfer_bytes},
                                         {"bytes_per_second", rate}});
    print(fmt::format("Transfers: GB/s, in blocks of {} MiB", bench::transfer_bytes >> 20),
          fmt::format("{:<10}{:<15}{:>9.2f}", pinned ? "pinned" : "pageable", direction, 1e-9 * rate));
  }
}

void BenchReport::add_latency(bench::Latency latency) {
  (*document_)["latency"] = {{"queued_seconds", latency.queued}, {"with_read_seconds", latency.with_read}};
  for (const auto& [label, seconds] :
       {std::pair{"queued", latency.queued}, {"with a blocking read", latency.with_read}}) {
    print("Latency: microseconds per launch", fmt::format("{:<25}{:>9.2f}", label, 1e6 * seconds));
  }
}

void BenchReport::add_build(bench::BuildTime time) {
  (*document_)["build"] = {{"source_seconds", time.from_source}, {"binary_seconds", time.from_binary}};
  for (const auto& [label, seconds] :
       {std::pair{"from source", time.from_source}, {"from a cached binary", time.from_binary}}) {
    print("Build: seconds for the Hermite 4 sum", fmt::format("{:<25}{:>9.3f}", label, seconds));
  }
}

void BenchReport::add_runs(const RunSettings& settings, const std::vector<bench::RunResult>& runs) {
  const bench::RunResult middle = bench::median_run(runs);
  const EngineSettings& used = middle.settings;
  const std::size_t n = settings.model.n;
  const double worst_error = std::ranges::max(runs, {}, &bench::RunResult::energy_error).energy_error;
  Json entry{{"n", n},
             {"time", settings.end()},
             {"integrator", name(used.scheme)},
             {"precision", name(used.precision)},
             {"neighbours", name(used.neighbours)},
             {"eta", used.eta},
             {"worst_energy_error", worst_error},
             {"device_bytes_per_star", middle.device_bytes / n},
             {"peak_host_bytes", middle.peak_host_bytes}};
  entry.update(figures(middle));
  for (const bench::RunResult& run : runs) {
    entry["seeds"].push_back({{"seed", run.seed}});
    entry["seeds"].back().update(figures(run));
  }
  (*document_)["runs"].push_back(entry);

  constexpr std::string_view columns = "{:>8}{:>10.4}{:>9}{:>9}{:>12}{:>9}{:>7}{:>15}{:>10}  {}";
  const auto brief = [](double error) { return fmt::format("{:.1e}", error); };
  print(fmt::format("Runs: {} to t = {}, {}\n  ", name(used.scheme), settings.end(),
                    runs.size() == 1 ? "one seed" : fmt::format("median of {} seeds", runs.size())) +
            "       N   seconds    error    worst       steps   blocks  redos  device B/star  host MiB  sums",
        fmt::format(columns, n, middle.seconds, brief(middle.energy_error), brief(worst_error),
                    middle.counts.steps, middle.counts.blocks, middle.redos, middle.device_bytes / n,
                    middle.peak_host_bytes >> 20,
                    fmt::format("{}, neighbours {}", name(used.precision), name(used.neighbours))));
}

void BenchReport::finish() const {
  if (json_) fmt::print("{}\n", document_->dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace tucana::app
