#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analysis/cluster.hpp"

namespace tucana {

/// A choice of stars by the values in their columns.
class Selection {
 public:
  Selection() = default;
  /// Each line of `text` is a condition such as `mass=0.5..2`, `type=13,14`, `id=7,100..` or
  /// `population=holes`, and a star must meet them all. Throws InputError.
  explicit Selection(std::string_view text);

  /// For each star, whether it is chosen. Throws InputError if a column is missing or a value does not suit
  /// it.
  std::vector<bool> apply(const StarTable& stars) const;

 private:
  struct Condition {
    std::string column;
    std::vector<std::string> values;  ///< any of which will do
  };
  std::vector<Condition> conditions_;
};

/// What the chosen stars make up of one of a cluster's bodies. The mass is theirs alone.
struct ChosenBody : Body {
  std::vector<double> star_masses;
  bool is_multiple = false;  ///< whether the body has several stars, chosen or not
};

/// The bodies that have a chosen star with mass.
std::vector<ChosenBody> members_of(const StarTable& stars, const Cluster& cluster,
                                   const std::vector<bool>& is_chosen);

}  // namespace tucana
