// Gadget's own binary snapshots, in its formats 1 and 2. They state no units.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "io/binary/records.hpp"
#include "io/readers.hpp"

namespace tucana {
namespace {

constexpr std::uint32_t header_bytes = 256;
/// Format 2 puts a record with a label of four letters and a length before each block.
constexpr std::uint32_t label_bytes = 8;

/// The start of the header.
struct GadgetHeader {
  std::array<std::uint32_t, 6> counts;
  std::array<double, 6> masses;  ///< 0 for a type whose masses are in a block
  double time, redshift;
  std::array<std::int32_t, 9> flags_and_totals;
  std::int32_t files;
};

}  // namespace

bool is_gadget_binary(std::string_view start) {
  return starts_with_record(start, header_bytes) ||
         (starts_with_record(start, label_bytes) && start.substr(4, 4) == "HEAD");
}

void read_gadget_binary(Input& input, std::string_view bytes, const Request& request) {
  input.format = "gadget";
  refuse_column_list(input, request);
  ByteCursor cursor(input, bytes);
  const bool has_labels = starts_with_record(bytes, label_bytes);
  const auto take_block = [&] {
    if (has_labels) cursor.take_record();
    return cursor.take_record();
  };
  const auto header = ByteCursor(input, take_block()).take<GadgetHeader>();
  refuse_unsuitable_gadget(input, {.files = static_cast<double>(header.files),
                                   .is_comoving = header.redshift != 0,
                                   .has_gas = header.counts[0] > 0});
  const std::size_t n = std::accumulate(header.counts.begin(), header.counts.end(), std::size_t{0});
  check_star_count(input, n);
  if (n == 0) return;

  // A block's length tells whether its numbers have four bytes or eight.
  const auto size_in = [&](std::string_view block, std::size_t count, std::string_view what) {
    if (block.size() != 4 * count && block.size() != 8 * count)
      input.fail(
          fmt::format("its block of {} does not hold the {} numbers that the header implies", what, count));
    return block.size() / count;
  };
  const auto take_reals = [&](std::size_t count, std::string_view what) {
    const std::string_view block = take_block();
    return reals_of(block, size_in(block, count, what));
  };
  StarTable& stars = input.stars;
  stars.time = header.time;
  stars.position = vectors_of(take_reals(3 * n, "positions"));
  stars.velocity = vectors_of(take_reals(3 * n, "velocities"));
  if (const std::string_view ids = take_block(); size_in(ids, n, "IDs") == sizeof(std::uint64_t)) {
    stars.id = values_of<std::uint64_t>(ids);
  } else {
    std::ranges::copy(values_of<std::uint32_t>(ids), std::back_inserter(stars.id));
  }

  for (std::size_t type = 0; type < header.counts.size(); ++type)
    stars.mass.insert(stars.mass.end(), header.counts[type], header.masses[type]);
  const std::size_t in_block = std::ranges::count(stars.mass, 0);
  if (in_block == 0) return;
  const std::vector<double> masses = take_reals(in_block, "masses");
  auto next = masses.begin();
  for (double& mass : stars.mass) mass = mass == 0 ? *next++ : mass;
}

}  // namespace tucana
