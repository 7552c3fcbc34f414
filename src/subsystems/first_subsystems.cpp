#include "subsystems/first_subsystems.hpp"

#include <algorithm>

#include "core/median.hpp"
#include "core/moments.hpp"
#include "core/neighbour_tree.hpp"
#include "core/parallel_for.hpp"
#include "core/place_order.hpp"

namespace tucana {
namespace {

/// Fewer candidates than the first number are taken one by one.
constexpr std::size_t least_for_waves = 4096, wave_count = 128;

/// A third of the mean m v^2, from medians so that a few fast stars do not count. A cold cluster is given
/// about what it will have in equilibrium.
double temperature(const StarTable& bodies, const SubsystemRules& rules) {
  if (bodies.size() < 2) return 0;
  const Moments whole = moments(bodies);
  // A Maxwellian has a median v^2 of 2.366 sigma^2, and equilibrium 3 sigma^2 = 0.4 M / r_h (Spitzer 1969).
  const double variance = std::pow(median_distance(bodies.velocity, whole.mean_velocity), 2) / 2.366;
  const double radius = median_distance(bodies.position, median(bodies.position));
  const double in_equilibrium = rules.small_system ? 0 : 0.4 * whole.mass / (3 * radius);
  return whole.mass / static_cast<double>(bodies.size()) * std::max(variance, in_equilibrium);
}

bool is_bound_to_nearest(const NeighbourTree& tree, std::span<const Body> bodies, std::size_t i) {
  const Nearest<2> nearest = tree.nearest<2>(bodies[i].position);
  const Body &own = bodies[i], &partner = bodies[nearest.index[nearest.index[0] == i ? 1 : 0]];
  return Orbit::through({partner.position - own.position, partner.velocity - own.velocity},
                        partner.mass + own.mass)
      .has_value();
}

/// What an interrupt at the start has made of a star and its neighbours.
struct Finding {
  std::vector<Member> members;
  Vec3 origin;
  std::vector<Node> changed;
  InterruptResult result;
};

Finding look_around(std::vector<Member> members, const SubsystemTable& table, double time,
                    double longest_step, const SubsystemRules& rules) {
  Neighbourhood neighbourhood = make_neighbourhood(table, members, {time}, longest_step);
  for (Node& node : neighbourhood.nodes) node.concerned |= rules.small_system && node.subsystem.is_star();
  Finding finding{std::move(members), neighbourhood.origin, {}, interrupt(neighbourhood, rules)};
  std::ranges::copy_if(neighbourhood.nodes, std::back_inserter(finding.changed), &Node::changed);
  return finding;
}

/// Returns the rows that have changed.
std::vector<int> carry_out(const Finding& finding, SubsystemTable& table, StarTable& stars) {
  table.replace(finding.changed, finding.result);
  std::vector<int> rows;
  for (const Node& node : finding.changed) {
    for (const int row : node.subsystem.rows()) {
      stars.position[row] = finding.origin + node.position;
      stars.velocity[row] = finding.members.front().velocity + node.velocity;
      rows.push_back(row);
    }
  }
  return rows;
}

/// The places of the stars that may start in a subsystem.
std::vector<std::size_t> find_candidates(const NeighbourTree& tree, std::span<const Body> bodies, bool all) {
  if (bodies.size() < 2) return {};
  std::vector<char> is_candidate(bodies.size());
  parallel_for(bodies.size(),
               [&](std::size_t i) { is_candidate[i] = all || is_bound_to_nearest(tree, bodies, i) ? 1 : 0; });
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    if (is_candidate[i] != 0) places.push_back(i);
  }
  return places;
}

}  // namespace

std::vector<BoundPair> find_subsystems_around(const std::vector<Member>& members, SubsystemTable& table,
                                              StarTable& stars, double longest_step,
                                              const SubsystemRules& rules) {
  const Finding finding = look_around(members, table, stars.time, longest_step, rules);
  carry_out(finding, table, stars);
  return finding.result.binaries;
}

// The candidates come in waves. Those of a wave lie far apart, so they can be looked at side by side; one
// whose neighbours an earlier one has changed all the same is looked at again.
void find_first_subsystems(SubsystemTable& table, StarTable& stars, double longest_step,
                           const SubsystemRules& rules) {
  const std::vector<std::size_t> rows = rows_by_place(stars.position);
  const std::vector<Body> bodies = select<Body>(stars.bodies(), rows);
  const NeighbourTree tree(bodies);
  const auto look_at = [&](std::size_t i) {
    const int star = static_cast<int>(rows[i]);
    if (table.number_of(star) >= 0) return Finding{};
    const Nearest<first_neighbourhood> around = tree.nearest<first_neighbourhood>(bodies[i].position);
    std::vector<Member> members{{bodies[i], star}};
    for (const std::uint32_t k : std::span(around.index).first(std::min(first_neighbourhood, stars.size()))) {
      if (k != i) members.push_back({stars.body(rows[k]), static_cast<int>(rows[k])});
    }
    return look_around(std::move(members), table, stars.time, longest_step, rules);
  };

  const std::vector<std::size_t> candidates = find_candidates(tree, bodies, rules.small_system);
  const std::size_t waves = candidates.size() < least_for_waves ? candidates.size() : wave_count;
  std::vector<std::size_t> changed_in_wave(stars.size(), waves);
  std::vector<BoundPair> binaries;
  std::vector<Finding> findings;  // it outlives a wave, so that the next one's threads free its parts
  for (std::size_t wave = 0; wave < waves; ++wave) {
    findings.resize((candidates.size() - wave + waves - 1) / waves);
    const auto candidate = [&](std::size_t k) { return candidates[wave + k * waves]; };
    parallel_for(
        findings.size(), [&](std::size_t k) { findings[k] = look_at(candidate(k)); }, 16);
    for (std::size_t k = 0; k < findings.size(); ++k) {
      const auto is_outdated = [&](const Member& member) { return changed_in_wave[member.star] == wave; };
      if (std::ranges::any_of(findings[k].members, is_outdated)) findings[k] = look_at(candidate(k));
      for (const int row : carry_out(findings[k], table, stars)) changed_in_wave[row] = wave;
      std::ranges::copy(findings[k].result.binaries, std::back_inserter(binaries));
    }
  }
  table.binaries.kT = temperature(table.as_bodies(stars), rules);
  std::vector<Event> of_the_past;
  for (const BoundPair& binary : binaries) table.binaries.note(binary, 0, of_the_past);
}

}  // namespace tucana
