#include "subsystems/break_up.hpp"

#include <algorithm>

#include "subsystems/formation.hpp"
#include "subsystems/merger.hpp"
#include "subsystems/treatment.hpp"

namespace tucana {
namespace {

/// The device sees single stars, and rounds differently: whatever it finds disturbed, the host must too.
constexpr double staying_margin = 1.01;

class BreakUp {
 public:
  BreakUp(Neighbourhood& neighbourhood, const SubsystemRules& rules, InterruptResult& result)
      : neighbourhood_(neighbourhood), nodes_(neighbourhood.nodes), rules_(rules), result_(result) {}

  void run() {
    // Each change may call for another, also of a node that was seen before.
    for (std::size_t k = 0; k < nodes_.size();) k = nodes_[k].concerned && change(k) ? 0 : k + 1;
  }

 private:
  void drop(std::size_t k) { nodes_.erase(nodes_.begin() + static_cast<std::ptrdiff_t>(k)); }

  /// Dissolves, renews, merges or removes a node if it must. Returns true if it did.
  bool change(std::size_t k) {
    const Node& node = nodes_[k];
    const bool leaves = std::ranges::any_of(node.subsystem.rows(), [this](int row) {
      return std::ranges::binary_search(neighbourhood_.leaving, row);
    });
    if (!node.subsystem.is_star()) {
      const std::vector<Placed> others = neighbourhood_.all_but({k});
      const bool must_end = leaves || is_disturbed(node, others, staying_margin, neighbourhood_, rules_);
      if (!must_end && !is_due(node.subsystem, neighbourhood_)) return false;
      if (must_end || !renew(nodes_[k], others)) dissolve(k);
      return true;
    }
    if (!leaves) return neighbourhood_.may_merge && merge_with_any(k);
    result_.gone.push_back(node.subsystem.first_star());
    result_.loss = result_.loss + node.subsystem.loss;
    drop(k);
    return true;
  }

  /// Chooses the treatment of a nested subsystem anew. Returns false if there is none.
  bool renew(Node& node, std::span<const Placed> others) {
    if (!node.subsystem.hierarchy.is_nested()) return false;
    renew_record(node, others, neighbourhood_, rules_);
    node.changed = true;
    return !is_disturbed(node, others, staying_margin, neighbourhood_, rules_) &&
           choose_treatment(node.subsystem, neighbourhood_, rules_, result_.pair_forces);
  }

  bool merge_with_any(std::size_t star) {
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const Node& other = nodes_[k];
      if (k == star || other.passive || !other.subsystem.is_star() ||
          !are_merging(nodes_[star], other, neighbourhood_, rules_))
        continue;
      const auto rank = [this](std::size_t i) {
        return std::pair(nodes_[i].subsystem.hierarchy.mass, -nodes_[i].subsystem.first_star());
      };
      const auto [merged_into, absorbed] = rank(star) > rank(k) ? std::pair(star, k) : std::pair(k, star);
      result_.gone.push_back(nodes_[absorbed].subsystem.first_star());
      result_.mergers.push_back(merge(nodes_[merged_into], nodes_[absorbed],
                                      neighbourhood_.all_but({star, k}), neighbourhood_, rules_));
      drop(absorbed);
      return true;
    }
    return false;
  }

  /// An isolated subsystem falls into its stars, and a hierarchy into its two parts.
  void dissolve(std::size_t k) {
    const Node whole = nodes_[k];
    std::vector<Node> parts;
    std::vector<Placed> others = neighbourhood_.all_but({k});
    const shared::Tide tide = tide_from(others, whole.position);
    if (whole.subsystem.is_isolated()) {
      for (const Member& member : whole.subsystem.members_under(tide)) {
        const Hierarchy star{
            .star = member.star, .mass = member.mass, .radius = member.radius, .softening = rules_.softening};
        const Placed placed{&star, whole.position + member.position, whole.velocity + member.velocity};
        parts.push_back(hierarchy_node(placed, {}, neighbourhood_, rules_));
      }
    } else {
      const Hierarchy hierarchy = whole.subsystem.settled(tide);
      const std::array<Part, 2> halves = split({&hierarchy, whole.position, whole.velocity}, others);
      for (const int side : {0, 1}) {
        others.push_back(halves[1 - side].placed());
        parts.push_back(hierarchy_node(halves[side].placed(), others, neighbourhood_, rules_));
        others.pop_back();
      }
    }
    drop(k);
    parts.front().subsystem.loss = whole.subsystem.loss;
    for (Node& part : parts) {
      // The inner pair of a hierarchy may be on its way to a contact, or too softened to average.
      if (part.subsystem.treatment == Treatment::kepler && !part.subsystem.is_star() &&
          !choose_treatment(part.subsystem, neighbourhood_, rules_, result_.pair_forces)) {
        part.subsystem.record.wake = neighbourhood_.now.since_sync;
      }
      part.subsystem.direct_orbits = whole.subsystem.direct_orbits;
      part.concerned = part.changed = true;
      nodes_.push_back(std::move(part));
    }
  }

  const Neighbourhood& neighbourhood_;
  std::vector<Node>& nodes_;
  const SubsystemRules& rules_;
  InterruptResult& result_;
};

}  // namespace

void break_up(Neighbourhood& neighbourhood, const SubsystemRules& rules, InterruptResult& result) {
  BreakUp(neighbourhood, rules, result).run();
}

}  // namespace tucana
