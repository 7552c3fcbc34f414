#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "bench/device_rates.hpp"
#include "bench/whole_runs.hpp"

namespace tucana::app {

/// Prints each result of `tucana bench` as it comes. With `json`, these lines are only progress, and go to
/// standard error.
class BenchReport {
 public:
  BenchReport(const DeviceInfo& device, bool json);
  ~BenchReport();

  void add_kernel(std::string_view kernel, Precision precision, std::size_t n, bench::KernelRate rate);
  void add_transfers(bool pinned, bench::TransferRates rates);
  void add_latency(bench::Latency latency);
  void add_build(bench::BuildTime time);
  /// One run for each seed.
  void add_runs(const RunSettings& settings, const std::vector<bench::RunResult>& runs);
  void finish() const;

 private:
  /// The heading is printed when it changes.
  void print(const std::string& heading, const std::string& row);

  bool json_;
  std::string heading_;
  std::unique_ptr<nlohmann::ordered_json> document_;
};

}  // namespace tucana::app
