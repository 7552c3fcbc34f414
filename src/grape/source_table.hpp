#pragma once

#include <algorithm>
#include <initializer_list>
#include <span>
#include <vector>

#include "core/vec3.hpp"
#include "grape/address_list.hpp"

namespace tucana::grape {

/// The most sources, and the most targets of one call.
constexpr int capacity = 1 << 24;

/// In pairs, since the maximum of a list compiles to branches.
inline double greatest_component(Vec3 v) {
  return std::max(std::max(std::abs(v.x), std::abs(v.y)), std::abs(v.z));
}

/// Upper bounds on the size of any component.
struct Extents {
  double length = 0, speed = 0, mass = 0;
};

/// The host's copy of the sources, laid out as in kernels/shared/grape.h. It knows which of them the device
/// lacks.
class SourceTable {
 public:
  explicit SourceTable(int order);

  /// `motion` is the position and its time derivatives, as many as the order has.
  void write(int address, int id, double mass, double time, std::initializer_list<Vec3> motion);
  /// Forgets every source, at no cost for each.
  void clear();

  /// The numbers at an address below size().
  std::span<const double> operator[](int address) const;
  /// The same, for an address from a caller. Throws unless a source is there.
  std::span<const double> at(int address) const;
  /// One more than the highest address that was ever written.
  int size() const { return size_; }
  /// Sources with an earlier serial number are forgotten.
  double first_serial() const { return first_serial_; }
  double last_serial() const { return last_serial_; }

  /// Each address that was written since accept_changes(), once.
  std::span<const int> changes() const { return changes_.all(); }
  void accept_changes() { changes_.clear(); }
  /// For a device that has seen none of the sources.
  void change_all();

  struct Bounds {
    Extents extents;                                        ///< of the sources that have mass
    double least_offset = 1e300, greatest_offset = -1e300;  ///< of address minus ID
  };
  /// Of the first `sources` addresses. They may be somewhat wide, where sources were overwritten of late.
  const Bounds& bounds(int sources);

 private:
  bool exists(int address) const;
  Extents extents_of(int address) const;
  void widen_bounds(int address);

  std::size_t numbers_per_source_;
  bool has_velocities_;
  std::vector<double> numbers_;
  int size_ = 0;
  AddressList changes_;
  double first_serial_ = 1, last_serial_ = 0;
  Bounds bounds_;
  int bounded_ = 0;  ///< addresses that the bounds cover; 0 if they must be found afresh
  int writes_ = 0;   ///< to those, since the bounds were tight
};

}  // namespace tucana::grape
