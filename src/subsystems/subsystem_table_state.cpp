// A table in a checkpoint: one array of doubles, in which whole numbers are exact.
#include <cmath>

#include "subsystems/subsystem_table.hpp"

namespace tucana {
namespace {

class Writer {
 public:
  void operator()(double value) { values.push_back(value); }
  /// Whole numbers from 0 to below `end`.
  void operator()(int value, std::size_t /*end*/) { values.push_back(value); }
  void resize(const auto& items, std::size_t /*most*/) {
    values.push_back(static_cast<double>(items.size()));
  }

  std::vector<double> values;
};

class Reader {
 public:
  explicit Reader(std::span<const double> values) : values_(values) {}

  bool at_end() const { return values_.empty(); }
  void operator()(double& value) {
    if (at_end()) throw InputError("the saved groups are cut short");
    value = values_.front();
    values_ = values_.subspan(1);
  }
  void operator()(int& value, std::size_t end) {
    double number = 0;
    (*this)(number);
    if (!(number >= 0 && number < static_cast<double>(end)))
      throw InputError("the saved groups are not valid");
    value = static_cast<int>(number);
  }
  void resize(auto& items, std::size_t most) {
    int size = 0;
    (*this)(size, most + 1);
    items.resize(size);
  }

 private:
  std::span<const double> values_;
};

void transfer_vectors(auto& file, auto&... vectors) {
  ((file(vectors.x), file(vectors.y), file(vectors.z)), ...);
}

void transfer_hierarchy(auto& file, auto& hierarchy, std::size_t stars) {
  auto& orbit = hierarchy.orbit;
  file(hierarchy.star, stars);
  file(hierarchy.mass);
  file.resize(hierarchy.parts, 2);
  if (hierarchy.is_star()) return;
  if (hierarchy.parts.size() != 2) throw InputError("the saved groups are not valid");
  file(hierarchy.energy);
  file(orbit.mass);
  file(orbit.a);
  file(orbit.anomaly);
  transfer_vectors(file, orbit.ellipse.e, orbit.ellipse.j, orbit.axis);
  transfer_hierarchy(file, hierarchy.parts[0], stars);
  transfer_hierarchy(file, hierarchy.parts[1], stars);
}

void transfer_record(auto& file, auto& record, std::size_t stars) {
  for (auto* vector : {record.e, record.j, record.de, record.dj, record.tide + 0, record.tide + 3}) {
    for (int axis = 0; axis < 3; ++axis) file(vector[axis]);
  }
  auto& tolerance = record.tolerance;
  for (auto* value :
       {&record.time, &record.a, &record.mass, &record.reduced_mass, &record.greatest_e, &record.wake,
        &tolerance.clearance, &tolerance.strongest, &tolerance.sudden, &record.mean_motion}) {
    file(*value);
  }
  file(record.leader, stars);
}

void transfer_group(auto& file, auto& number, auto& subsystem, std::size_t stars) {
  file(number, stars);
  file(subsystem.time.sync_time);
  file(subsystem.time.since_sync);
  transfer_hierarchy(file, subsystem.hierarchy, stars);
  file.resize(subsystem.members, stars);
  for (auto& member : subsystem.members) {
    file(member.star, stars);
    file(member.mass);
    transfer_vectors(file, member.position, member.velocity);
  }
  transfer_record(file, subsystem.record, stars);
}

void transfer_bond(auto& file, auto& star, auto& bond, std::size_t stars) {
  file(star, stars);
  file(bond.partner, stars);
  file(bond.a);
  file(bond.e);
}

void transfer_loss(auto& file, auto& loss) {
  file(loss.energy);
  transfer_vectors(file, loss.angular_momentum);
}

/// With what is not saved for each subsystem.
void fill_in(Hierarchy& hierarchy, const SubsystemTable& table) {
  const Hierarchy first = table.single(hierarchy.star);
  hierarchy.radius = first.radius;
  hierarchy.softening = first.softening;
  for (Hierarchy& part : hierarchy.parts) {
    fill_in(part, table);
    hierarchy.radius = std::max(hierarchy.radius, part.radius);
  }
}

}  // namespace

void SubsystemTable::save(State& state, const std::string& name) const {
  Writer subsystems, bonds;
  for (const auto& [number, subsystem] : subsystems_) transfer_group(subsystems, number, subsystem, 0);
  bonds(binaries.kT);
  for (const auto& [star, bond] : binaries.bonds) transfer_bond(bonds, star, bond, 0);
  state.arrays[name + "groups"] = std::move(subsystems.values);
  state.arrays[name + "hard_binaries"] = std::move(bonds.values);
  Writer losses;
  transfer_loss(losses, loss_);
  for (const auto& [number, subsystem] : subsystems_) transfer_loss(losses, subsystem.loss);
  state.arrays[name + "losses"] = std::move(losses.values);
  if (gone_ == 0) return;
  state.arrays[name + "heirs"] = merged_into_;
  state.arrays[name + "masses"] = masses_;
  state.arrays[name + "radii"] = radii_;
}

void SubsystemTable::restore(const State& state, const std::string& name) {
  const std::size_t stars = merged_into_.size();
  if (state.arrays.contains(name + "heirs")) {
    merged_into_ = state.get<std::int32_t>(name + "heirs", stars);
    masses_ = state.get<double>(name + "masses", stars);
    radii_ = state.get<double>(name + "radii", stars);
    for (int star = 0; star < std::ssize(merged_into_); ++star) {
      std::size_t generations = 0;
      for (int merged_into = star; merged_into != escaped && is_gone(merged_into);
           merged_into = merged_into_[merged_into]) {
        if (merged_into_[merged_into] < escaped || merged_into_[merged_into] >= std::ssize(merged_into_) ||
            ++generations > stars) {
          throw InputError("the saved mergers are not valid");
        }
      }
      gone_ += is_gone(star) ? 1 : 0;
    }
  }
  for (Reader file(state.get<double>(name + "groups")); !file.at_end();) {
    int number = 0;
    Subsystem subsystem;
    transfer_group(file, number, subsystem, stars);
    fill_in(subsystem.hierarchy, *this);
    for (Member& member : subsystem.members) {
      member.radius = radii_[member.star];
      subsystem.hierarchy.radius = std::max(subsystem.hierarchy.radius, member.radius);
    }
    add(number, subsystem);
  }
  const std::vector<double> saved_losses = state.get_or(name + "losses", 4 * (1 + subsystems_.size()), 0.0);
  Reader losses(saved_losses);
  transfer_loss(losses, loss_);
  for (auto& [number, subsystem] : subsystems_) transfer_loss(losses, subsystem.loss);
  Reader file(state.get<double>(name + "hard_binaries"));
  for (file(binaries.kT); !file.at_end();) {
    int star = 0;
    BinaryLog::Bond bond;
    transfer_bond(file, star, bond, stars);
    binaries.bonds[star] = bond;
  }
}

}  // namespace tucana
