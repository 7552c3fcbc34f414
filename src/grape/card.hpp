#pragma once

#include <memory>

#include "device/device.hpp"
#include "grape/source_table.hpp"
#include "grape/views.hpp"
#include "gravity/precision.hpp"

namespace tucana::grape {

class Calculator;

/// Throws unless a call may have this many sources or targets.
void check_count(int count, const char* what);

/// What callers take for one GRAPE card: sources, a time, and one force call at a time. Its sources stay on
/// the host until a force call needs them.
class Card {
 public:
  /// `order` is as for PairSum.
  explicit Card(int order);
  ~Card();

  int order() const { return order_; }
  /// Builds the kernels, unless it has them for these devices. The sources stay. The first device takes the
  /// calls that are too small to share.
  void attach(std::span<Device* const> devices, Precision precision);
  bool is_attached() const { return !calculators_.empty(); }
  /// Forgets the sources and the last call, and keeps kernels and memory.
  void clear();

  SourceTable& sources() { return table_; }
  /// All sources, also those written later, are predicted to `time`.
  void set_time(double time);
  /// Those written so far are.
  void predict_now(double time);
  /// None is.
  void stop_predicting();
  /// Position, velocity and acceleration.
  std::array<Vec3, 3> predicted(int address);

  /// Drops the call before, if that was not collected.
  void start(int sources, const Targets& targets);
  /// Whether a call with this many targets awaits collect().
  bool has_started(int targets) const { return is_uncollected_ && targets == targets_; }
  void collect(const Results& results);
  /// For each target of the last call, the IDs of the other sources within its radius, in ascending order.
  std::vector<NeighbourList> neighbours(std::span<const double> radii2);

 private:
  /// For each device from the first on, as far as they take part.
  std::vector<Share> share_out(int sources, int targets) const;

  int order_;
  SourceTable table_;
  std::vector<std::unique_ptr<Calculator>> calculators_;
  std::vector<Portion> portions_;
  std::vector<AddressList> missed_;  ///< for each device after the first, the changes that it lacks
  std::vector<Share> shares_;        ///< of the last call
  double time_ = 0, last_predicted_ = 0;
  int targets_ = 0;
  bool is_uncollected_ = false;
};

}  // namespace tucana::grape
