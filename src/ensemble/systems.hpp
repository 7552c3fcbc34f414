#pragma once

#include "ensemble/small_system.hpp"

namespace tucana {

/// IDs that repeat from system to system were set aside when the table was read. Brings them back.
StarTable with_own_ids(StarTable stars);

/// A table of stars whose column `system` says which belong together.
class SystemTable {
 public:
  /// Resolves the settings. Throws InputError if the column is missing, or the settings do not suit the
  /// stars.
  SystemTable(StarTable stars, SystemSettings settings, const Notify& notify);

  std::size_t size() const { return starts_.size() - 1; }
  const SystemSettings& settings() const { return settings_; }
  /// Systems are numbered in the order of their first rows. Any threads may call this at once.
  StarTable stars_of(std::size_t system) const;
  /// Stars that have the columns of the results.
  StarTable columns() const;
  /// It differs between any two ensembles whose results might.
  std::string fingerprint();

 private:
  StarTable stars_;
  SystemSettings settings_;
  std::vector<std::size_t> rows_;    ///< system after system
  std::vector<std::size_t> starts_;  ///< of each system in `rows_`, and the end of the last
};

}  // namespace tucana
