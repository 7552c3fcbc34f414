#pragma once

#include <algorithm>
#include <functional>
#include <limits>

#include "parallel/messenger.hpp"

namespace tucana {

/// What rank 0 and the others have in common: waiting without wasting a core, and passing data on to all.
class Rank {
 public:
  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;

  int ranks() const { return messenger_.ranks(); }

 protected:
  explicit Rank(Messenger& messenger) : messenger_(messenger) {}
  virtual ~Rank() = default;

  enum class Awaited { notes, transfers };
  /// Takes notes meanwhile. Returns false after about `patience` seconds, not counting any for which the
  /// process was suspended.
  bool wait_for(Awaited awaited, const std::function<bool()>& done,
                double patience = std::numeric_limits<double>::infinity());
  /// Deals with the notes that have come. If it throws, all transfers are abandoned.
  virtual void take_notes() = 0;

  /// Rank 0's data go from machine to machine in a chain, and on each from its first rank to the others. In
  /// pieces, so that all links of the chain work at once.
  static constexpr std::size_t piece_bytes = 1 << 20;
  int upstream(int rank) const;
  void pass_on(std::span<const std::byte> piece);

  Messenger& messenger_;
};

/// Calls `visit` with each stretch of `data` in turn.
template <class Byte>
void for_each_piece(std::span<Byte> data, std::size_t piece_bytes, const auto& visit) {
  for (std::size_t first = 0; first < data.size(); first += piece_bytes) {
    visit(data.subspan(first, std::min(piece_bytes, data.size() - first)));
  }
}

}  // namespace tucana
