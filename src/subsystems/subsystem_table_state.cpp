// The table of subsystems in a saved state. Trees and lists are laid out flat, one subsystem after another.
#include <utility>

#include "subsystems/regularised.hpp"
#include "subsystems/subsystem_table.hpp"

namespace tucana {
namespace {

struct SavedSubsystem {
  int number = 0;
  Instant time;
  int member_count = 0;
  Loss loss;
  Treatment treatment = Treatment::kepler;
  Cycles cycles = Cycles::all;
  double direct_orbits = 0, run_orbits = 0;
};

/// A node of a hierarchy. The nodes of its two parts follow it.
struct SavedNode {
  int star = 0;
  bool is_pair = false;
  double mass = 0, specific_energy = 0;
  Orbit orbit;
};

struct SavedBond {
  int star = 0;
  BinaryLog::Bond bond;
};

struct FlatSubsystems {
  std::vector<SavedSubsystem> subsystems;
  std::vector<shared::SubsystemRecord> records;
  std::vector<SavedNode> nodes;
  std::vector<Member> members;
  std::vector<SavedBond> bonds;
};

void transfer(auto file, auto& flat) {
  file.first_column("number", flat.subsystems, &SavedSubsystem::number);
  file.column("sync_time", flat.subsystems, &SavedSubsystem::time, &Instant::sync_time);
  file.column("since_sync", flat.subsystems, &SavedSubsystem::time, &Instant::since_sync);
  file.column("member_count", flat.subsystems, &SavedSubsystem::member_count);
  file.column("lost_energy", flat.subsystems, &SavedSubsystem::loss, &Loss::energy);
  file.column("lost_angular_momentum", flat.subsystems, &SavedSubsystem::loss, &Loss::angular_momentum);
  file.column("treatment", flat.subsystems, &SavedSubsystem::treatment);
  file.column("cycles", flat.subsystems, &SavedSubsystem::cycles);
  file.column("direct_orbits", flat.subsystems, &SavedSubsystem::direct_orbits);
  file.column("run_orbits", flat.subsystems, &SavedSubsystem::run_orbits);
  transfer_records(file / "records", flat.records);
  file.column("records/first_star", flat.records, &shared::SubsystemRecord::first_star);

  file.first_column("nodes/star", flat.nodes, &SavedNode::star);
  file.column("nodes/is_pair", flat.nodes, &SavedNode::is_pair);
  file.column("nodes/mass", flat.nodes, &SavedNode::mass);
  file.column("nodes/specific_energy", flat.nodes, &SavedNode::specific_energy);
  file.column("nodes/orbit_mass", flat.nodes, &SavedNode::orbit, &Orbit::mass);
  file.column("nodes/a", flat.nodes, &SavedNode::orbit, &Orbit::a);
  file.column("nodes/mean_anomaly", flat.nodes, &SavedNode::orbit, &Orbit::anomaly);
  file.column("nodes/e", flat.nodes, &SavedNode::orbit, &Orbit::ellipse, &shared::Ellipse::e);
  file.column("nodes/j", flat.nodes, &SavedNode::orbit, &Orbit::ellipse, &shared::Ellipse::j);
  file.column("nodes/axis", flat.nodes, &SavedNode::orbit, &Orbit::axis);

  file.first_column("members/star", flat.members, &Member::star);
  file.column("members/mass", flat.members, &Member::mass);
  file.column("members/position", flat.members, &Member::position);
  file.column("members/velocity", flat.members, &Member::velocity);

  file.first_column("hard_binaries/star", flat.bonds, &SavedBond::star);
  file.column("hard_binaries/partner", flat.bonds, &SavedBond::bond, &BinaryLog::Bond::partner);
  file.column("hard_binaries/a", flat.bonds, &SavedBond::bond, &BinaryLog::Bond::a);
  file.column("hard_binaries/e", flat.bonds, &SavedBond::bond, &BinaryLog::Bond::e);
}

void flatten(const Hierarchy& hierarchy, std::vector<SavedNode>& nodes) {
  SavedNode& node = nodes.emplace_back(SavedNode{.star = hierarchy.star, .mass = hierarchy.mass});
  if (hierarchy.is_star()) return;
  node = {hierarchy.star, true, hierarchy.mass, hierarchy.specific_energy, hierarchy.orbit};
  for (const Hierarchy& part : hierarchy.parts) flatten(part, nodes);
}

int checked_star(int star, const SubsystemTable& table) {
  require_saved(star >= 0 && star < std::ssize(table.masses()), "the stars of the subsystems");
  return star;
}

/// Takes the first hierarchy off `nodes`.
Hierarchy unflatten(std::span<const SavedNode>& nodes, const SubsystemTable& table, int depth = 0) {
  constexpr int deepest = 64;
  require_saved(!nodes.empty() && depth < deepest, "the hierarchies");
  const SavedNode node = nodes.front();
  nodes = nodes.subspan(1);
  Hierarchy hierarchy = table.single(checked_star(node.star, table));
  hierarchy.mass = node.mass;
  hierarchy.specific_energy = node.specific_energy;
  hierarchy.orbit = node.orbit;
  while (node.is_pair && hierarchy.parts.size() < 2) {
    hierarchy.parts.push_back(unflatten(nodes, table, depth + 1));
    hierarchy.radius = std::max(hierarchy.radius, hierarchy.parts.back().radius);
  }
  return hierarchy;
}

bool fits_its_treatment(const Hierarchy& hierarchy, const SavedSubsystem& saved) {
  constexpr std::size_t most = RegularisedSystem::most_stars;
  if (saved.treatment == Treatment::isolated)
    return hierarchy.is_star() && saved.member_count >= 2 && std::cmp_less_equal(saved.member_count, most);
  if (hierarchy.is_star() || saved.member_count != 0 || hierarchy.star_count() > most) return false;
  return hierarchy.is_nested() ? saved.treatment == Treatment::secular || saved.treatment == Treatment::direct
                               : saved.treatment == Treatment::kepler;
}

}  // namespace

void SubsystemTable::save(const StateWriter& file) const {
  FlatSubsystems flat;
  flat.subsystems.reserve(subsystems_.size());
  flat.records.reserve(subsystems_.size());
  flat.nodes.reserve(3 * subsystems_.size());
  for (const auto& [number, kept] : subsystems_) {
    const Subsystem& subsystem = *kept;
    flat.subsystems.push_back({number, subsystem.time, static_cast<int>(subsystem.members.size()),
                               subsystem.loss, subsystem.treatment, subsystem.cycles, subsystem.direct_orbits,
                               subsystem.run_orbits});
    flat.records.push_back(subsystem.record);
    flatten(subsystem.hierarchy, flat.nodes);
    flat.members.insert(flat.members.end(), subsystem.members.begin(), subsystem.members.end());
  }
  for (const auto& [star, bond] : binaries.bonds) flat.bonds.push_back({star, bond});
  transfer(file, flat);
  file("kT", binaries.kT);
  file("other_lost_energy", loss_.energy);
  file("other_lost_angular_momentum", loss_.angular_momentum);
  if (gone_ == 0 && !is_changed_) return;
  file("merged_into", merged_into_);
  file("masses", masses_);
  file("radii", radii_);
}

void SubsystemTable::restore(const StateReader& file) {
  if (file.has("merged_into")) {
    is_changed_ = true;
    file.column("merged_into", merged_into_);
    file.column("masses", masses_);
    file.column("radii", radii_);
    for (int star = 0; star < std::ssize(merged_into_); ++star) {
      std::size_t generations = 0;
      for (int product = star; product != escaped && is_gone(product); product = merged_into_[product]) {
        require_saved(merged_into_[product] >= escaped && merged_into_[product] < std::ssize(merged_into_) &&
                          ++generations <= merged_into_.size(),
                      "the mergers");
      }
      gone_ += is_gone(star) ? 1 : 0;
    }
  }
  FlatSubsystems flat;
  transfer(file, flat);
  require_saved(flat.records.size() == flat.subsystems.size(), "the subsystems");
  std::span<const SavedNode> nodes = flat.nodes;
  auto member = flat.members.begin();
  for (std::size_t k = 0; k < flat.subsystems.size(); ++k) {
    const SavedSubsystem& saved = flat.subsystems[k];
    require_saved(saved.member_count <= flat.members.end() - member, "the subsystems");
    Subsystem subsystem{.time = saved.time,
                        .hierarchy = unflatten(nodes, *this),
                        .record = flat.records[k],
                        .loss = saved.loss,
                        .treatment = saved.treatment,
                        .cycles = saved.cycles,
                        .direct_orbits = saved.direct_orbits,
                        .run_orbits = saved.run_orbits};
    subsystem.record.nested = subsystem.hierarchy.is_nested() ? 1 : 0;
    subsystem.record.radius = subsystem.hierarchy.radius;
    require_saved(fits_its_treatment(subsystem.hierarchy, saved), "the treatments of the subsystems");
    checked_star(subsystem.record.first_star, *this);
    for (int count = 0; count < saved.member_count; ++count, ++member) {
      member->radius = radii_[checked_star(member->star, *this)];
      subsystem.hierarchy.radius = std::max(subsystem.hierarchy.radius, member->radius);
      subsystem.members.push_back(*member);
    }
    add(checked_star(saved.number, *this), std::move(subsystem));
  }
  for (const auto& [star, bond] : flat.bonds)
    binaries.bonds[checked_star(star, *this)] = {checked_star(bond.partner, *this), bond.a, bond.e};
  file("kT", binaries.kT);
  file("other_lost_energy", loss_.energy);
  file("other_lost_angular_momentum", loss_.angular_momentum);
}

}  // namespace tucana
