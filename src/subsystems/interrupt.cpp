#include "subsystems/interrupt.hpp"

#include <algorithm>
#include <numeric>

#include "subsystems/break_up.hpp"
#include "subsystems/formation.hpp"
#include "subsystems/regularised.hpp"
#include "subsystems/treatment.hpp"

namespace tucana {
namespace {

constexpr std::size_t most_members = RegularisedSystem::most_stars;
/// All stars of an isolated subsystem take the steps of its fastest pair.
constexpr std::size_t most_isolated_stars = 16;

/// Some of the nodes, paired off so that the fastest orbits come first.
struct Branch {
  std::vector<std::size_t> nodes;
  Body body;
  std::vector<Branch> halves;  ///< none or two
};

/// A node that may join a subsystem. The concerned ones come first, and then the nearest.
struct Candidate {
  bool is_onlooker;
  double distance;  ///< of an onlooker
  std::size_t node;

  friend auto operator<=>(const Candidate&, const Candidate&) = default;
};

class Interrupt {
 public:
  Interrupt(Neighbourhood& neighbourhood, const SubsystemRules& rules)
      : neighbourhood_(neighbourhood), nodes_(neighbourhood.nodes), rules_(rules) {}

  InterruptResult run() {
    break_up(neighbourhood_, rules_, result_);
    const Branch tree = grow_tree();
    find_partners(tree);
    find_binaries(tree);
    form_hierarchies(tree);
    form_isolated(tree);
    if (!formed_.empty()) {
      formed_.reserve(nodes_.size());
      for (std::size_t k = 0; k < nodes_.size(); ++k) {
        if (!is_taken(k)) formed_.push_back(std::move(nodes_[k]));
      }
      nodes_ = std::move(formed_);
    }
    return result_;
  }

 private:
  /// All nodes but the given ones, with the subsystems that this interrupt has formed.
  std::vector<Placed> all_but(std::vector<std::size_t> these) const {
    these.insert(these.end(), taken_.begin(), taken_.end());
    std::vector<Placed> others = neighbourhood_.all_but(these);
    for (const Node& node : formed_) others.push_back(node.placed());
    return others;
  }

  bool is_taken(std::size_t k) const { return std::ranges::count(taken_, k) > 0; }

  /// How many of the nodes may end up in one subsystem: the concerned ones, which come first, and the nearest
  /// others. If they lie in a clump that stands well apart, as a planetary system does, that is all of it.
  std::size_t count_candidates(std::span<const Candidate> nearest_first) const {
    constexpr std::size_t onlookers = 4;
    constexpr double apart = 5;
    const auto concerned = static_cast<std::size_t>(std::ranges::count(nodes_, true, &Node::concerned));
    const std::size_t all = nearest_first.size();
    std::size_t count = std::min(all, concerned + onlookers);
    if (rules_.small_system) return all;
    for (std::size_t k = count + 1; k < std::min(all, most_members + 1); ++k) {
      if (nearest_first[k].distance > apart * nearest_first[k - 1].distance) count = k;
    }
    return count;
  }

  /// Pairs off the candidates.
  Branch grow_tree() const {
    std::vector<Candidate> candidates;
    candidates.reserve(nodes_.size());
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const Node& node = nodes_[k];
      const bool is_behind =
          node.subsystem.hierarchy.is_nested() && neighbourhood_.now - node.subsystem.time > 0;
      if (!node.passive && !node.subsystem.is_isolated() && !is_behind)
        candidates.push_back({!node.concerned, node.concerned ? 0 : norm(node.position), k});
    }
    std::ranges::sort(candidates, std::less{});
    std::vector<Branch> branches;
    for (const Candidate& candidate : std::span(candidates).first(count_candidates(candidates)))
      branches.push_back({{candidate.node}, nodes_[candidate.node].placed().body()});

    while (branches.size() > 1) {
      const auto slowness = [&](std::size_t i, std::size_t k) {
        const Body &one = branches[i].body, &other = branches[k].body;
        return one.mass + other.mass > 0 ? cube(norm(one.position - other.position)) / (one.mass + other.mass)
                                         : INFINITY;
      };
      std::pair<std::size_t, std::size_t> fastest{0, 1};
      double least = slowness(0, 1);
      for (std::size_t k = 0; k < branches.size(); ++k) {
        for (std::size_t i = 0; i < k; ++i) {
          const double own = slowness(i, k);
          if (own < least) fastest = {i, k};
          least = std::min(least, own);
        }
      }
      Branch &first = branches[fastest.first], &second = branches[fastest.second];
      if (first.body.mass == 0)
        std::swap(first, second);  // the first star must be in the lists of its neighbours
      Branch both{first.nodes, centre_of_mass(std::array{first.body, second.body})};
      both.nodes.insert(both.nodes.end(), second.nodes.begin(), second.nodes.end());
      both.halves = {std::move(first), std::move(second)};
      first = std::move(both);
      branches.erase(branches.begin() + static_cast<std::ptrdiff_t>(fastest.second));
    }
    return branches.empty() ? Branch{} : std::move(branches.front());
  }

  bool is_concerned(const Branch& branch) const {
    return std::ranges::any_of(branch.nodes, [this](std::size_t k) { return nodes_[k].concerned; });
  }

  /// What goes for one star of a pair goes for the other, which need not ask.
  void find_partners(const Branch& branch) {
    for (const Branch& half : branch.halves) find_partners(half);
    if (branch.halves.empty() || !is_concerned(branch)) return;
    const Body &one = branch.halves[0].body, &other = branch.halves[1].body;
    if (!Orbit::through(separation_of(one, other), branch.body.mass)) return;
    for (const Branch& half : branch.halves) {
      if (half.halves.empty()) nodes_[half.nodes.front()].paired = true;
    }
    if (free_stars(branch).size() != 2) return;
    for (const std::size_t k : branch.nodes) nodes_[k].concerned = true;
  }

  /// Nothing unless all of them are single stars that no new subsystem has taken.
  std::vector<Member> free_stars(const Branch& branch) const {
    std::vector<Member> stars;
    for (const std::size_t k : branch.nodes) {
      if (is_taken(k) || !nodes_[k].subsystem.is_star()) return {};
      stars.push_back({nodes_[k].placed().body(), nodes_[k].subsystem.first_star(),
                       nodes_[k].subsystem.hierarchy.radius});
    }
    return stars;
  }

  void find_binaries(const Branch& branch) {
    for (const Branch& half : branch.halves) find_binaries(half);
    const std::vector<Member> stars = free_stars(branch);
    if (stars.size() != 2 || !is_concerned(branch)) return;
    const Separation state = separation_of(stars[0], stars[1]);
    const std::optional<Orbit> orbit = Orbit::through(state, branch.body.mass);
    const auto disturbs = [&](const Placed& other) {
      const double d = norm(other.position - branch.body.position);
      return 2 * other.hierarchy->mass * cube(orbit->apocentre() / d) > 0.03 * orbit->mass;
    };
    if (!orbit || std::ranges::any_of(all_but(branch.nodes), disturbs)) return;
    result_.binaries.push_back({stars[0], stars[1], orbit->a, orbit->eccentricity()});
  }

  /// The branch as a hierarchy, if all its orbits are bound. Lowers `period` to that of a circular orbit at
  /// the pericentre of any orbit that it joins.
  std::optional<Hierarchy> nest(const Branch& branch, std::vector<Placed> others, double& period) const {
    if (branch.halves.empty()) {
      const Subsystem& subsystem = nodes_[branch.nodes.front()].subsystem;
      return subsystem.is_star() ? subsystem.hierarchy
                                 : subsystem.settled(tide_from(others, branch.body.position));
    }
    const Branch &first = branch.halves[0], &second = branch.halves[1];
    if (!Orbit::through(separation_of(first.body, second.body), branch.body.mass)) return std::nullopt;

    // Each half is joined with the other as it then is, so that no step changes the energy.
    const std::size_t outsiders = others.size();
    // A perturbed pair that joins gives up its true phase, and keeps the energy that it has on average.
    for (const std::size_t k : second.nodes)
      others.push_back({&nodes_[k].subsystem.hierarchy, nodes_[k].position, nodes_[k].velocity});
    const std::optional<Hierarchy> one = nest(first, others, period);
    if (!one) return std::nullopt;
    others.resize(outsiders);
    others.push_back({&*one, first.body.position, first.body.velocity});
    const std::optional<Hierarchy> other = nest(second, others, period);
    if (!other) return std::nullopt;
    std::optional<Hierarchy> both = join(others.back(), {&*other, second.body.position, second.body.velocity},
                                         std::span(others).first(outsiders));
    if (!both) return std::nullopt;
    period =
        std::min(period, both->orbit.period() * std::pow(std::max(1 - both->orbit.eccentricity(), 0.0), 1.5));
    return both;
  }

  bool has_fast_inside(const Hierarchy& hierarchy) const {
    return hierarchy.is_nested() && hierarchy.shortest_period() < rules_.longest_period;
  }

  /// Near a pericentre, the Newtonian axis of a post-Newtonian orbit is off by about 6 M a / (c r)^2. Two
  /// stars that come from the clock then wait; those of a pair that has just dissolved have its mean axis.
  bool is_at_relativistic_pericentre(const Hierarchy& pair, const Branch& branch) const {
    if (!rules_.relativity.any() || branch.nodes.size() != 2 || nodes_[branch.nodes[0]].changed) return false;
    const double r = norm(nodes_[branch.nodes[1]].position - nodes_[branch.nodes[0]].position),
                 a = pair.orbit.a;
    return r < a / 2 && 6 * pair.mass * a > 1e-3 * std::pow(rules_.relativity.light_speed * r, 2);
  }

  /// Three or more stars that part and join again in one interrupt keep their count of direct orbits.
  double direct_orbits_of(const Branch& branch) const {
    double orbits = 0;
    std::size_t stars = 0;
    for (const std::size_t k : branch.nodes) {
      const Subsystem& subsystem = nodes_[k].subsystem;
      orbits = std::max(orbits, subsystem.direct_orbits);
      if (subsystem.direct_orbits > 0) stars += subsystem.hierarchy.star_count();
    }
    return stars >= 3 ? orbits : 0;
  }

  void form_hierarchies(const Branch& branch) {
    if (branch.halves.empty() || !is_concerned(branch)) return;
    const std::vector<Placed> others = all_but(branch.nodes);
    double period = INFINITY;
    const std::optional<Hierarchy> hierarchy = nest(branch, others, period);
    // A third star on the clock would give an inner orbit only its quadrupole, so it joins however slow it
    // is.
    if (hierarchy && (period < rules_.longest_period || rules_.small_system || has_fast_inside(*hierarchy)) &&
        hierarchy->star_count() <= most_members && !is_at_relativistic_pericentre(*hierarchy, branch)) {
      Node node = hierarchy_node({&*hierarchy, branch.body.position, branch.body.velocity}, others,
                                 neighbourhood_, rules_);
      node.subsystem.direct_orbits = direct_orbits_of(branch);
      if (!is_disturbed(node, others, forming_margin, neighbourhood_, rules_) &&
          choose_treatment(node.subsystem, neighbourhood_, rules_, result_.pair_forces))
        return form(std::move(node), branch);
    }
    for (const Branch& half : branch.halves) form_hierarchies(half);
  }

  void form_isolated(const Branch& branch) {
    if (branch.halves.empty() || !is_concerned(branch)) return;
    std::vector<Member> stars = free_stars(branch);
    if (!stars.empty() && stars.size() <= most_isolated_stars) {
      std::optional<Node> node =
          isolated_node(std::move(stars), all_but(branch.nodes), neighbourhood_, rules_, result_.pair_forces);
      if (node) return form(std::move(*node), branch);
    }
    for (const Branch& half : branch.halves) form_isolated(half);
  }

  /// Those of a new subsystem, whether or not the interrupt is about them.
  void find_binaries(const Hierarchy& hierarchy) {
    hierarchy.for_each_orbit([this](const Hierarchy& pair) {
      if (!pair.is_nested()) result_.binaries.push_back(bound_pair_of(pair));
    });
  }

  void form(Node node, const Branch& branch) {
    find_binaries(node.subsystem.hierarchy);
    node.subsystem.direct_orbits = direct_orbits_of(branch);
    for (const std::size_t k : branch.nodes) {
      taken_.push_back(k);
      node.subsystem.loss = node.subsystem.loss + nodes_[k].subsystem.loss;
    }
    node.concerned = node.changed = true;
    formed_.push_back(std::move(node));
  }

  Neighbourhood& neighbourhood_;
  std::vector<Node>& nodes_;
  const SubsystemRules& rules_;
  std::vector<std::size_t> taken_;  ///< the nodes that have joined a new subsystem
  std::vector<Node> formed_;
  InterruptResult result_;
};

}  // namespace

InterruptResult interrupt(Neighbourhood& neighbourhood, const SubsystemRules& rules) {
  return Interrupt(neighbourhood, rules).run();
}

}  // namespace tucana
