#include "subsystems/mending.hpp"

#include "subsystems/first_subsystems.hpp"
#include "subsystems/formation.hpp"
#include "subsystems/treatment.hpp"

namespace tucana {
namespace {

/// What a change does to a binary is no event of the dynamics.
void note_silently(BinaryLog& log, const BoundPair& binary) {
  std::vector<Event> unheard;
  log.note(binary, 0, unheard);
}

/// Gives the stars of a hierarchy the masses and radii that the table has for them.
void renew_stars(Hierarchy& hierarchy, const SubsystemTable& table) {
  if (hierarchy.is_star()) hierarchy = table.single(hierarchy.star);
  for (Hierarchy& part : hierarchy.parts) renew_stars(part, table);
}

class Mending {
 public:
  Mending(SubsystemTable& table, StarTable& stars, double longest_step, const SubsystemRules& rules)
      : table_(table),
        stars_(stars),
        rules_(rules),
        here_{.now = {stars.time}, .longest_step = longest_step},
        change_of_(stars.size()) {}

  /// The look ahead of a direct integration holds only for its whole length, so one that `is_cut_short` is
  /// made anew.
  std::vector<int> run(std::span<MemberChange> changes, bool is_cut_short) && {
    std::vector<bool> is_touched(table_.record_count());
    for (MemberChange& change : changes) {
      change_of_[change.star] = &change;
      if (change.leaves) result_.gone.push_back(change.star);
      if (const int number = table_.number_of(change.star); number >= 0) {
        is_touched[number] = true;
      } else {
        table_.set_star(change.star, change.mass, change.radius);
        carry(change.star, change);
      }
    }
    for (const auto& [number, subsystem] : table_.subsystems()) {
      const bool must_renew =
          is_cut_short && (subsystem->treatment == Treatment::direct || subsystem->is_isolated());
      if (must_renew || (is_touched[number] && !carries_along(*subsystem))) mend(*subsystem);
    }
    table_.replace(nodes_, result_);
    return std::move(freed_);
  }

 private:
  void carry(int star, const MemberChange& change) {
    stars_.position[star] += change.shift;
    stars_.velocity[star] += change.kick;
  }

  /// Moves a subsystem whole if its members all change alike, as far as their coordinates can tell.
  bool carries_along(const Subsystem& subsystem) {
    const std::vector<int> rows = subsystem.rows();
    const MemberChange* first = change_of_[rows.front()];
    const auto goes_along = [&](int row) {
      const MemberChange* own = change_of_[row];
      return own != nullptr && !own->leaves && own->mass == table_.masses()[row] &&
             own->radius == table_.radii()[row] && norm(own->shift - first->shift) <= own->shift_rounding &&
             norm(own->kick - first->kick) <= own->kick_rounding;
    };
    if (!std::ranges::all_of(rows, goes_along)) return false;
    for (const int row : rows) {
      change_of_[row]->shift = first->shift;
      change_of_[row]->kick = first->kick;
    }
    carry(rows.front(), *first);
    return true;
  }

  void mend(const Subsystem& former) {
    const Body centre = stars_.body(former.first_star());
    std::vector<Member> members = former.stars();
    for (Member& member : members) {
      const MemberChange* change = change_of_[member.star];
      if (change == nullptr) continue;
      table_.set_star(member.star, change->mass, change->radius);
      member = {{change->mass, member.position + change->shift, member.velocity + change->kick}, member.star};
    }
    const auto leaves = [this](const Member& member) {
      return change_of_[member.star] != nullptr && change_of_[member.star]->leaves;
    };
    const bool is_whole = std::erase_if(members, leaves) == 0;
    table_.book(former.loss);
    if (std::optional<Node> node = is_whole ? rejoined(former, members) : std::nullopt) {
      const Body middle = centre_of_mass(std::vector<Body>(members.begin(), members.end()));
      return add(std::move(*node), centre, middle);
    }
    for (const Member& member : members) {
      add({.subsystem = {here_.now, table_.single(member.star)}}, centre, member);
      freed_.push_back(member.star);
    }
  }

  /// Returns the subsystem with new orbits, unless it has grown so much that it may be disturbed, or has no
  /// treatment.
  std::optional<Node> rejoined(const Subsystem& former, std::span<const Member> members) {
    if (former.is_isolated()) return {};
    Hierarchy shape = former.hierarchy;
    renew_stars(shape, table_);
    std::optional<Hierarchy> whole = rejoin(shape, members);
    if (!whole || whole->orbit.apocentre() > forming_margin * shape.orbit.apocentre()) return {};
    // The members were placed under this tide, and their energy in it belongs to the orbit.
    const shared::Tide tide = load_tide(former.record.tide);
    const Vec3 r = whole->orbit.separation().r;
    whole->specific_energy +=
        (former.is_perturbed() ? former.true_tidal_potential() : dot(r, times(tide, r)) / 2) -
        mean_tidal_potential(whole->orbit.a, whole->orbit.ellipse, tide);

    Node node = hierarchy_node({&*whole}, {}, here_, rules_);
    store_tide(node.subsystem.record.tide, tide);
    node.subsystem.direct_orbits = former.direct_orbits;
    if (!choose_treatment(node.subsystem, here_, rules_, result_.pair_forces)) return {};
    whole->for_each_orbit([this](const Hierarchy& pair) {
      if (!pair.is_nested()) note_silently(table_.binaries, bound_pair_of(pair));
    });
    return node;
  }

  void add(Node node, const Body& centre, const Body& offset) {
    stars_.position[node.subsystem.first_star()] = centre.position + offset.position;
    stars_.velocity[node.subsystem.first_star()] = centre.velocity + offset.velocity;
    node.changed = true;
    nodes_.push_back(std::move(node));
  }

  SubsystemTable& table_;
  StarTable& stars_;
  const SubsystemRules& rules_;
  Neighbourhood here_;
  std::vector<MemberChange*> change_of_;  ///< by star
  std::vector<Node> nodes_;
  InterruptResult result_;
  std::vector<int> freed_;
};

}  // namespace

void SubsystemTable::set_star(int star, double mass, double radius) {
  masses_[star] = mass;
  radii_[star] = radius;
  is_changed_ = true;
}

void SubsystemTable::begin_longest_step(Instant now, double longest_step) {
  const Neighbourhood here{.now = {now.total()}, .longest_step = longest_step};
  const auto counts_from_earlier = [](int /*number*/, const Subsystem& subsystem) {
    return subsystem.time.since_sync != 0;
  };
  renew_where(counts_from_earlier, [&](int /*number*/, Subsystem& subsystem) {
    subsystem.time = here.now;
    subsystem.record.time = 0;
    subsystem.record.wake = wake_time(here, subsystem.record.wake - now.since_sync);
  });
}

std::vector<int> mend_subsystems(SubsystemTable& table, StarTable& stars, std::span<MemberChange> changes,
                                 Instant now, double longest_step, const SubsystemRules& rules) {
  table.begin_longest_step(now, longest_step);
  std::vector<int> freed = Mending(table, stars, longest_step, rules).run(changes, now.since_sync > 0);
  for (int row = 0; row < std::ssize(stars.position); ++row) {
    stars.position[row] = stars.position[table.first_star_of(row)];
    stars.velocity[row] = stars.velocity[table.first_star_of(row)];
  }
  return freed;
}

void find_subsystems_of(std::span<const int> suspects, SubsystemTable& table, StarTable& stars,
                        double longest_step, const SubsystemRules& rules) {
  std::vector<std::pair<double, int>> others;
  for (const int star : suspects) {
    if (table.number_of(star) >= 0) continue;
    others.clear();
    for (int row = 0; row < std::ssize(stars.position); ++row) {
      const Vec3 r = stars.position[row] - stars.position[star];
      if (!table.is_gone(row)) others.emplace_back(row == star ? -1 : dot(r, r), row);
    }
    const std::span nearest = std::span(others).first(std::min(first_neighbourhood, others.size()));
    std::ranges::partial_sort(others, others.begin() + std::ssize(nearest));
    std::vector<Member> members;
    for (const auto& [distance2, row] : nearest)
      members.push_back({{table.masses()[row], stars.position[row], stars.velocity[row]}, row});
    for (const BoundPair& binary : find_subsystems_around(members, table, stars, longest_step, rules))
      note_silently(table.binaries, binary);
  }
}

}  // namespace tucana
