#include "gravity/kernel_shape.hpp"

#include <algorithm>

namespace tucana {
namespace {

using shared::divide_up;

/// Each source that is loaded serves a bundle of targets, and the loads of a turn are under way together. But
/// both cost registers, and so threads.
struct Loop {
  int bundle, tiles_per_turn, group_size;
};

/// Of a wide pass, as timed on an H100.
Loop fastest_on_nvidia(PairSum sum) {
  const bool floats = sum.scalar_bytes() == 4;
  if (sum.neighbours) return floats ? Loop{3, 8, 128} : Loop{2, 4, 128};
  if (sum.order <= 2) return {floats ? 6 : 4, 8, 64};
  if (sum.order == 6) return {2, 4, 64};
  return sum.precision == Precision::single ? Loop{6, 4, 64} : Loop{floats ? 4 : 2, 8, 64};
}

}  // namespace

KernelShape::KernelShape(const Device& device, PairSum pair_sum, PassWidth width)
    : sum(pair_sum), width_(width) {
  const bool wide = width == PassWidth::wide;
  const DeviceInfo& info = device.info();
  const bool portable = device.options().portable_kernels;
  cpu_ = info.is_cpu();
  fast_fp64_ = info.fast_fp64;
  vectors = cpu_ && !portable;
  nvidia = info.nvidia_capability >= 70 && !portable;
  resident = nvidia || (vectors && info.platform == "Portable Computing Language");
  compute_units = static_cast<int>(info.compute_units);
  warp_size = vectors ? 1 : 32;
  vector_bytes = vectors ? static_cast<int>(std::clamp(info.vector_bytes, 16U, 64U)) : 0;
  tile = vectors ? vector_bytes / static_cast<int>(sum.scalar_bytes()) : warp_size;
  staged_ = vectors && vector_bytes < 64 && sum.neighbours && width != PassWidth::tree;
  // Where no groups are resident, one program runs both narrow and wide passes.
  const int plain_bundle = staged_ ? 8 : sum.order <= 2 && (wide || !resident) ? 4 : 2;
  const Loop loop = width == PassWidth::tree ? Loop{1, 1, nvidia ? 256 : warp_size}
                    : nvidia && wide         ? fastest_on_nvidia(sum)
                    : vectors                ? Loop{plain_bundle, 1, 1}
                                             : Loop{plain_bundle, cpu_ ? 1 : 4, nvidia ? 256 : 128};
  bundle_ = loop.bundle;
  tiles_per_turn_ = loop.tiles_per_turn;
  group_size = loop.group_size;
}

std::size_t KernelShape::padded(std::size_t sources) const {
  const auto turn = static_cast<std::size_t>(tile) * (cpu_ ? 1 : 8);
  return (sources + turn - 1) / turn * turn;
}

Grid KernelShape::grid(std::size_t items) const {
  const auto group = static_cast<std::size_t>(group_size);
  return {(items + group - 1) / group, group};
}

Defines KernelShape::defines() const {
  return {{"GROUP_SIZE", group_size},
          {"WARP_SIZE", warp_size},
          {"VECTOR_BYTES", vector_bytes},
          {"NVIDIA", nvidia},
          {"RESIDENT", resident},
          {"SUM_BITS", 8 * sum.scalar_bytes()},
          {"SPLIT_POSITIONS", sum.precision == Precision::double_single},
          {"SUM_ORDER", sum.order},
          {"SUM_POTENTIAL", sum.potential},
          {"NEIGHBOURS", sum.neighbours},
          {"BUNDLE", bundle_},
          {"TILES_PER_TURN", tiles_per_turn_},
          {"STAGED", staged_}};
}

double KernelShape::seconds_per_pair() const {
  constexpr int nominal_cores = 2;
  return seconds_per_pair_on(cpu_ ? nominal_cores : compute_units);
}

double KernelShape::seconds_per_pair_on(int units) const {
  const bool doubles = sum.precision == Precision::double_precision;
  const double operations = 10 + 6.5 * sum.order;
  const double per_unit = cpu_ ? (vectors ? 1.2e9 * vector_bytes : 4e9) : nvidia ? 2e11 : 8e10;
  return operations / (per_unit * units) * (!doubles ? 1 : fast_fp64_ ? 2 : 48);
}

shared::PassLimits KernelShape::limits(std::size_t sources) const {
  // A float sum stays accurate, and a CPU's cache holds the chunk, up to this length.
  constexpr int longest_chunk = 16384;
  // Far below the limit of a display's watchdog.
  constexpr double longest_launch = 0.1;
  const int n = static_cast<int>(sources);
  const bool wide = width_ == PassWidth::wide;
  if (width_ == PassWidth::tree) {
    const int most_targets = std::min(n, vectors ? 4096 : 65536);
    // Each target has a partial sum, and may have a tide.
    return {.tiles = static_cast<int>(padded(sources)) / tile,
            .tiles_per_turn = 1,
            .bundle = 1,
            .least_chunks = 1,
            .most_chunks = 1,
            .most_targets = most_targets,
            .most_partials = 2 * most_targets};
  }
  const int shortest_chunk = vectors ? 2048 : wide ? 512 : 128;
  const int least_chunks = divide_up(n, longest_chunk);
  const int most_chunks = std::max(least_chunks, std::min(divide_up(n, shortest_chunk), 256));
  const int wanted_jobs = vectors ? 32 : compute_units * (wide ? 96 : warps());
  const int most_targets = static_cast<int>(
      std::clamp(longest_launch / (seconds_per_pair() * n), 256.0, sum.neighbours ? 16384.0 : 131072.0));
  const int most_partials = std::max({std::min(2 * n, 1 << 19), 2 * wanted_jobs * bundle_, 16 * most_chunks});
  return {.tiles = static_cast<int>(padded(sources)) / tile,
          .tiles_per_turn = tiles_per_turn_,
          .bundle = bundle_,
          .wanted_jobs = wanted_jobs,
          .least_chunks = least_chunks,
          .most_chunks = most_chunks,
          .most_targets = std::min(most_targets, n),
          .most_partials = most_partials};
}

shared::PassLimits KernelShape::limits(std::size_t sources, std::size_t stars) const {
  shared::PassLimits some = limits(std::max<std::size_t>(sources, 1));
  const shared::PassLimits all = limits(stars);
  some.most_targets = all.most_targets;
  some.most_partials = all.most_partials;
  return some;
}

std::size_t KernelShape::source_bytes(std::size_t sources) const {
  const std::size_t quads = std::max(1, sum.order / 2) + (sum.precision == Precision::double_single ? 1 : 0);
  return padded(sources) * quads * 4 * sum.scalar_bytes();
}

}  // namespace tucana
