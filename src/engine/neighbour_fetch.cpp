#include "engine/neighbour_fetch.hpp"

#include <algorithm>

namespace tucana {
namespace {

using shared::FetchedStar;

/// Moves them to the front, after the first.
std::span<const FetchedStar> nearest_of(std::span<FetchedStar> seen, std::span<const double> masses,
                                        double inverse_mean_mass) {
  constexpr std::size_t neighbourhood_size = 48;
  if (seen.size() <= neighbourhood_size) return seen;
  const Vec3 focus = load_vec3(seen.front().x);
  std::vector<std::tuple<double, int, std::size_t>> ranks;
  ranks.reserve(seen.size());
  for (std::size_t k = 1; k < seen.size(); ++k) {
    const Vec3 r = load_vec3(seen[k].x) - focus;
    const double weight = std::max(masses[seen[k].star] * inverse_mean_mass, 1.0);
    ranks.emplace_back(dot(r, r) * norm(r) / weight, seen[k].star, k);
  }
  // A crowd of tracers must not hide the stars that pull.
  const auto tracers = std::partition(ranks.begin(), ranks.end(),
                                      [masses](const auto& rank) { return masses[std::get<1>(rank)] > 0; });
  constexpr auto room = static_cast<std::ptrdiff_t>(neighbourhood_size);
  const std::ptrdiff_t kept = std::max(room / 4, room - (tracers - ranks.begin()));
  if (ranks.end() - tracers > kept) {
    std::nth_element(tracers, tracers + kept, ranks.end());
    ranks.erase(tracers + kept, ranks.end());
  }
  const auto last = ranks.begin() + neighbourhood_size - 1;
  std::ranges::nth_element(ranks, last);
  std::sort(ranks.begin(), last);
  std::vector<FetchedStar> nearest;
  nearest.reserve(neighbourhood_size);
  for (const auto& [rank, row, k] : std::span(ranks).first(neighbourhood_size - 1))
    nearest.push_back(seen[k]);
  std::ranges::copy(nearest, seen.begin() + 1);
  return seen.first(neighbourhood_size);
}

}  // namespace

NeighbourFetch::NeighbourFetch(StepLoop& loop, const StepDesign& design)
    : loop_(loop),
      lists_hold_all_(design.shape.sum.neighbours && !design.tracers),
      fetch_(loop.program(), "fetch_stars"),
      fetched_(loop.buffers.device, "fetched", 0, HostMemory::pinned) {}

std::span<const FetchedStar> NeighbourFetch::around(int star, const SubsystemTable& table,
                                                    const shared::Parameters& parameters) {
  std::span<FetchedStar> near = fetch(star, !lists_hold_all_, table, parameters);
  // A list that has just overflowed may be left with little but the star's partner, and would hide all
  // others.
  constexpr std::size_t too_few = 4;
  if (lists_hold_all_ && near.size() < too_few) near = fetch(star, true, table, parameters);
  return nearest_of(near, table.masses(), parameters.inverse_mean_mass);
}

std::span<const FetchedStar> NeighbourFetch::everyone(const SubsystemTable& table,
                                                      const shared::Parameters& parameters) {
  return fetch(0, true, table, parameters);
}

std::span<FetchedStar> NeighbourFetch::fetch(int star, bool everyone, const SubsystemTable& table,
                                             const shared::Parameters& parameters) {
  StepBuffers& buffers = loop_.buffers;
  const std::size_t room = everyone ? buffers.motion.size() : 1 + buffers.list_capacity;
  if (fetched_.size() < room) fetched_.resize(room);
  shared::Interrupt interrupt = interrupt_at(buffers.host_clock());
  interrupt.subject = star;
  interrupt.everyone = everyone ? 1 : 0;
  fetch_(loop_.grid(1 + room / 512), interrupt, fetched_, buffers.complete(parameters), buffers);
  const int top = top_level(buffers.host_clock());
  buffers.prefetch_order(top);
  fetched_.download({0, room});
  buffers.keep_order(top);
  const std::span<FetchedStar> seen = fetched_.host().first(fetched_.host().front().count);
  const auto is_gone = [&table](const FetchedStar& other) { return table.is_gone(other.star); };
  return {seen.begin(), std::remove_if(seen.begin(), seen.end(), is_gone)};
}

}  // namespace tucana
