#include "subsystems/break_up.hpp"

#include <algorithm>

#include "subsystems/formation.hpp"
#include "subsystems/merger.hpp"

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

  /// Whether it had to.
  bool change(std::size_t k) {
    const Node& node = nodes_[k];
    const bool leaves = std::ranges::any_of(node.subsystem.rows(), [this](int row) {
      return std::ranges::binary_search(neighbourhood_.leaving, row);
    });
    if (!node.subsystem.is_star()) {
      const bool ends =
          leaves || neighbourhood_.now.since_sync >= node.subsystem.record.wake ||
          is_unstable(node.subsystem) ||
          is_disturbed(node, neighbourhood_.all_but({k}), staying_margin, neighbourhood_, rules_);
      if (ends) dissolve(k);
      return ends;
    }
    if (!leaves) return neighbourhood_.may_merge && merge_with_any(k);
    result_.gone.push_back(node.subsystem.leader());
    result_.loss = result_.loss + node.subsystem.loss;
    drop(k);
    return true;
  }

  bool merge_with_any(std::size_t star) {
    for (std::size_t k = 0; k < nodes_.size(); ++k) {
      const Node& other = nodes_[k];
      if (k == star || other.passive || !other.subsystem.is_star() ||
          !are_merging(nodes_[star], other, neighbourhood_, rules_))
        continue;
      const auto rank = [this](std::size_t i) {
        return std::pair(nodes_[i].subsystem.hierarchy.mass, -nodes_[i].subsystem.leader());
      };
      const auto [merged_into, absorbed] = rank(star) > rank(k) ? std::pair(star, k) : std::pair(k, star);
      result_.gone.push_back(nodes_[absorbed].subsystem.leader());
      result_.mergers.push_back(merge(nodes_[merged_into], nodes_[absorbed],
                                      neighbourhood_.all_but({star, k}), neighbourhood_, rules_));
      drop(absorbed);
      return true;
    }
    return false;
  }

  /// A regularised subsystem falls into its stars, an averaged one into its two parts.
  void dissolve(std::size_t k) {
    const Node whole = nodes_[k];
    std::vector<Node> parts;
    for (const Member& member : whole.subsystem.members) {
      const Hierarchy star{
          .star = member.star, .mass = member.mass, .radius = member.radius, .softening = rules_.softening};
      const Placed placed{&star, whole.position + member.position, whole.velocity + member.velocity};
      parts.push_back(averaged_node(placed, {}, neighbourhood_, rules_));
    }
    if (!whole.subsystem.is_regularised()) {
      std::vector<Placed> others = neighbourhood_.all_but({k});
      const Hierarchy hierarchy = whole.subsystem.settled(tide_from(others, whole.position));
      const std::array<Placed, 2> halves = split({&hierarchy, whole.position, whole.velocity}, others);
      for (const int side : {0, 1}) {
        others.push_back(halves[1 - side]);
        parts.push_back(averaged_node(halves[side], others, neighbourhood_, rules_));
        others.pop_back();
      }
    }
    drop(k);
    parts.front().subsystem.loss = whole.subsystem.loss;
    for (Node& part : parts) {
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
