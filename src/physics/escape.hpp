#pragma once

#include <optional>

#include "core/field.hpp"
#include "physics/process.hpp"

namespace tucana {

constexpr const char* escape_account = "escaped";

/// A star, a pair or a multiple that leaves the cluster.
struct Escaper {
  std::vector<std::size_t> places;  ///< in the snapshot, in order of ID
  Event event;                      ///< at the time when it crossed the escape radius
};

/// Removes the bodies that are unbound and beyond the escape radius; never all of them.
class Escape final : public Process {
 public:
  /// Without a `radius`, it is twice the tidal radius.
  Escape(std::optional<double> radius, Field field, double softening)
      : radius_(radius), field_(std::move(field)), softening_(softening) {}

  double act(Changes& changes) const override;
  bool acts_at_checks() const override { return true; }

  /// The escapers were looked for last at the time `since`. Where nobody far out is fast enough, this takes a
  /// few passes over the stars.
  std::vector<Escaper> find(const Snapshot& snapshot, double since) const;

 private:
  std::optional<double> radius_;
  Field field_;
  double softening_;
};

}  // namespace tucana
