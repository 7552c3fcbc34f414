#include <set>

#include "bench_report.hpp"
#include "commands.hpp"
#include "core/numbers.hpp"
#include "gravity/pair_sums.hpp"
#include "run_driver.hpp"

namespace tucana::app {
namespace {

enum class Part { kernels, transfers, latency, build, runs };
constexpr std::string_view part_names = "kernels|transfers|latency|build|runs";

constexpr std::size_t largest_kernel_size = 1 << 22;

struct Request {
  std::set<Part> parts{Part::kernels, Part::transfers, Part::latency, Part::build, Part::runs};
  std::size_t kernel_size = 0;       ///< 0 for the usual one
  std::vector<std::uint64_t> sizes;  ///< empty for as many of the usual ones as there is time for
  std::vector<std::uint64_t> seeds;
  GivenOptions run_options;

  /// Throws InputError if they make no run.
  RunSettings run_settings(std::uint64_t n) const {
    OptionValues values = run_options.values();
    values.insert({{"model", "plummer"}, {"until", "1"}, {"n", std::to_string(n)}});
    RunSettings settings = choose_settings(values);
    settings.resolve({.units = settings.model.units()});
    return settings;
  }
};

std::vector<std::uint64_t> parse_counts(const std::string& text) {
  std::vector<std::uint64_t> counts;
  for (const std::string_view count : split(text, ',')) counts.push_back(parse_count(count));
  return counts;
}

void refuse_unused(const Request& request) {
  if (request.kernel_size > 0 && !request.parts.contains(Part::kernels)) {
    throw InputError("--kernel-n has no effect unless --parts has kernels");
  }
  if (request.parts.contains(Part::runs)) return;
  OptionValues given = request.run_options.values();
  for (const char* general : {"json", "device", "kernel-dir"}) given.erase(general);
  if (!request.sizes.empty()) given["n"];
  if (!request.seeds.empty()) given["seeds"];
  if (!given.empty())
    throw InputError("{} has no effect unless --parts has runs", Option{given.begin()->first}.flag());
}

class Bench {
 public:
  Bench(const Request& request, const RunSettings& settings)
      : request_(request),
        team_(settings.devices, {.kernel_dir = settings.kernel_dir, .notify = tell}),
        report_(device_.info(), settings.json) {}

  void measure() {
    for (const Part part : request_.parts) {
      stop_if_told();
      if (part == Part::kernels) measure_kernels();
      if (part == Part::transfers) {
        for (const bool pinned : {false, true})
          report_.add_transfers(pinned, bench::transfer_rates(device_, pinned));
      }
      if (part == Part::latency) report_.add_latency(bench::launch_latency(device_));
      if (part == Part::build) report_.add_build(bench::build_time(device_));
      if (part == Part::runs && request_.sizes.empty()) measure_usual_runs();
      if (part == Part::runs)
        std::ranges::for_each(request_.sizes, [this](std::uint64_t n) { measure_runs(n); });
    }
    report_.finish();
  }

 private:
  void stop_if_told() const {
    if (signals_.received()) throw Error("stopped by a signal");
  }

  void measure_kernels() {
    const std::size_t n = request_.kernel_size > 0 ? request_.kernel_size : bench::usual_kernel_size(device_);
    for (const auto& [kernel, order] : {std::pair{"hermite4", 4}, {"hermite6", 6}, {"g5", 2}}) {
      for (const Precision precision :
           {Precision::double_precision, Precision::double_single, Precision::single}) {
        stop_if_told();
        report_.add_kernel(kernel, precision, n, bench::kernel_rate(device_, order, precision, n));
      }
    }
  }

  /// Returns the seconds of all seeds together.
  double measure_runs(std::uint64_t n) {
    RunSettings settings = request_.run_settings(n);
    PairSums sums(device_);
    std::vector<bench::RunResult> runs;
    double seconds = 0;
    for (const std::uint64_t seed :
         request_.seeds.empty() ? std::vector<std::uint64_t>{1, 2, 3} : request_.seeds) {
      settings.model.seed = seed;
      runs.push_back(
          bench::time_run(device_, settings, std::ref(sums), [this] { return signals_.received(); }));
      seconds += runs.back().seconds;
    }
    report_.add_runs(settings, runs);
    return seconds;
  }

  void measure_usual_runs() {
    constexpr double time_limit = 60;
    for (std::uint64_t n = 1024; n <= 1 << 20; n *= 4) {
      // Four times the stars have 16 times the pairs.
      const double next_seconds = 16 * measure_runs(n);
      if (since_start_.seconds() + next_seconds > time_limit) return;
    }
  }

  const Request& request_;
  Stopwatch since_start_;
  StopSignals signals_{ignore_message};
  DeviceTeam team_;
  Device& device_ = team_.device();
  BenchReport report_;
};

Exit run_bench(const Request& request) {
  refuse_unused(request);
  for (const std::uint64_t n : request.sizes) request.run_settings(n);
  Bench(request, request.run_settings(request.sizes.empty() ? 1024 : request.sizes.front())).measure();
  return Exit::done;
}

}  // namespace

void add_bench(CLI::App& program) {
  const auto request = std::make_shared<Request>();
  Command command(program, "bench", "Measure kernels, transfers and whole runs on this machine");
  command.option("--parts", "LIST", "Any of kernels,transfers,latency,build,runs (default all)",
                 [request](const std::string& text) {
                   request->parts.clear();
                   for (const std::string_view part : split(text, ',')) {
                     request->parts.insert(parse_choice<Part>(part, part_names));
                   }
                 });
  command.option("--kernel-n", "N", "Stars for the kernel rates (default 131072; fewer on a CPU)",
                 [request](const std::string& text) {
                   request->kernel_size = parse_count(text);
                   if (request->kernel_size < 2 || request->kernel_size > largest_kernel_size) {
                     throw InputError("{} is not from 2 to {}", text, largest_kernel_size);
                   }
                 });
  command.option("-n", "LIST",
                 "Stars in the runs, like 1024,16384 (default: from 1024 up, for about a minute)",
                 [request](const std::string& text) { request->sizes = parse_counts(text); });
  command.option("--seeds", "LIST", "Seeds of the runs, whose median is shown (default 1,2,3)",
                 [request](const std::string& text) { request->seeds = parse_counts(text); });
  request->run_options.declare(command, [](const Option& option) {
    const std::set<std::string> not_here{"input", "format",    "columns", "units",      "every",
                                         "out",   "overwrite", "timing",  "wall-limit", "checkpoint-every",
                                         "n",     "seed",      "view"};
    return !not_here.contains(option.name);
  });
  command.footer(
      "A run is of a Plummer model to t = 1 unless told otherwise, and is timed as `tucana run` times it.\n"
      "Examples:\n"
      "  tucana bench\n"
      "  tucana bench --parts runs -n 1024,16384 --integrator hermite4 --neighbours off\n"
      "  tucana bench --parts runs -n 1048576 --seeds 1 --until 0.125\n"
      "  tucana bench --parts runs -n 16384 --imf kroupa --binary-fraction 0.1");
  command.action([request] { return run_bench(*request); });
}

}  // namespace tucana::app
