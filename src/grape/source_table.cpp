#include "grape/source_table.hpp"

#include "core/errors.hpp"
#include "shared/grape.h"

namespace tucana::grape {

using namespace shared;

SourceTable::SourceTable(int order)
    : numbers_per_source_(source_numbers(order)), has_velocities_(order >= 4) {}

void SourceTable::write(int address, int id, double mass, double time, std::initializer_list<Vec3> motion) {
  if (address < 0 || address >= capacity) {
    throw InputError("the address {} is not between 0 and {}", address, capacity - 1);
  }
  if (address >= size()) {
    numbers_.resize((address + 1) * numbers_per_source_);
    size_ = address + 1;
  }
  const Extents before = address < bounded_ ? extents_of(address) : Extents{};
  changes_.add(address);
  double* source = numbers_.data() + address * numbers_per_source_;
  source[source_mass] = mass;
  source[source_time] = time;
  source[source_serial] = ++last_serial_;
  source[source_id] = id;
  source[source_address] = address;
  for (double* to = source + source_vectors; const Vec3& vector : motion) {
    store_vec3(to, vector);
    to += 3;
  }
  if (address >= bounded_) return;

  // Finding the bounds afresh costs far less than the writes did, or is needed since one has collapsed.
  const Extents after = extents_of(address), &bound = bounds_.extents;
  const auto collapses = [&](double Extents::*size) {
    return before.*size > bound.*size / 16 && after.*size < bound.*size / 65536;
  };
  if (++writes_ >= 8 * bounded_ || collapses(&Extents::length) || collapses(&Extents::speed) ||
      collapses(&Extents::mass)) {
    bounded_ = 0;
  }
  widen_bounds(address);
}

void SourceTable::clear() {
  first_serial_ = last_serial_ + 1;
  bounded_ = 0;
  accept_changes();
}

std::span<const double> SourceTable::operator[](int address) const {
  return {numbers_.data() + address * numbers_per_source_, numbers_per_source_};
}

std::span<const double> SourceTable::at(int address) const {
  if (address < 0 || address >= size() || !exists(address)) {
    throw InputError("no source is stored at the address {}", address);
  }
  return (*this)[address];
}

void SourceTable::change_all() {
  for (int address = 0; address < size(); ++address) {
    if (exists(address)) changes_.add(address);
  }
}

const SourceTable::Bounds& SourceTable::bounds(int sources) {
  if (sources == bounded_ && sources > 0) return bounds_;
  bounds_ = {};
  for (int address = 0; address < std::min(sources, size()); ++address) {
    if (exists(address)) widen_bounds(address);
  }
  bounded_ = sources;
  writes_ = 0;
  return bounds_;
}

bool SourceTable::exists(int address) const { return (*this)[address][source_serial] >= first_serial_; }

Extents SourceTable::extents_of(int address) const {
  const std::span<const double> source = (*this)[address];
  if (!exists(address) || source[source_mass] == 0) return {};
  return {.length = greatest_component(load_vec3(&source[source_vectors])),
          .speed = has_velocities_ ? greatest_component(load_vec3(&source[source_vectors + 3])) : 0,
          .mass = std::abs(source[source_mass])};
}

void SourceTable::widen_bounds(int address) {
  const double offset = address - (*this)[address][source_id];
  bounds_.least_offset = std::min(bounds_.least_offset, offset);
  bounds_.greatest_offset = std::max(bounds_.greatest_offset, offset);
  const Extents own = extents_of(address), all = bounds_.extents;
  bounds_.extents = {std::max(all.length, own.length), std::max(all.speed, own.speed),
                     std::max(all.mass, own.mass)};
}

}  // namespace tucana::grape
