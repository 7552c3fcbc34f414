#pragma once

#include <bit>
#include <map>
#include <memory>

namespace tucana {

/// Blocks of memory that are used again rather than freed. Before a driver frees one it may wait for the
/// kernels of all queues, and keep every other thread waiting meanwhile.
template <class Block>
class Pool {
 public:
  /// Returns a block of at least `bytes` that nobody else holds. `make(size)` gives a new one.
  std::shared_ptr<Block> take(std::size_t bytes, const auto& make) {
    const std::size_t size = std::bit_ceil(bytes);
    for (auto [block, end] = blocks_.equal_range(size); block != end; ++block) {
      if (block->second.use_count() == 1) return block->second;
    }
    return blocks_.emplace(size, make(size))->second;
  }

 private:
  std::multimap<std::size_t, std::shared_ptr<Block>> blocks_;
};

}  // namespace tucana
