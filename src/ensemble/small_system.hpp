#pragma once

#include <memory>

#include "ensemble/settings.hpp"
#include "subsystems/regularised.hpp"

namespace tucana {

/// What has become of a small system.
struct SystemEnd {
  /// At the system's own last time, without those that a merger absorbed. The last extra columns are
  /// `outcome`, `pieces`, `a`, `e`, `energy_error` and `remark`.
  StarTable stars;
  std::string outcome;  ///< like "exchange"
  std::string pieces;   ///< like "(1 3) 2"
  std::string remark;   ///< why it failed, or is overlong
  double energy_error = 0;
};

/// Whether SystemEnd::stars gains a column of this name.
bool is_result_column(std::string_view name);

/// Adds those columns, without values. That is enough for the header of a table.
StarTable with_result_columns(StarTable stars);

/// A few stars on their own. They move in stints of regularised steps, which the host or a device may take,
/// and the host looks at them after each stint. A failure is an outcome like any other.
class SmallSystem {
 public:
  /// The `settings` are resolved, and must outlive the system.
  static std::unique_ptr<SmallSystem> start(StarTable stars, const SystemSettings& settings);
  virtual ~SmallSystem() = default;

  /// Takes the next stint on the host, and looks.
  void run_stint() {
    chain().run(stint);
    look();
  }
  /// The chain that waits for `stint`, until the system has ended.
  virtual RegularisedSystem& chain() = 0;
  /// Follows a stint that has been taken. It plans the next one, or sets `result`.
  virtual void look() = 0;

  shared::Stint stint{};
  std::optional<SystemEnd> result;
};

}  // namespace tucana
