#pragma once

#include <span>
#include <vector>

namespace tucana::grape {

/// Addresses in the order in which they were added, each once.
class AddressList {
 public:
  void add(int address) {
    if (address >= std::ssize(is_listed_)) is_listed_.resize(2 * static_cast<std::size_t>(address) + 1);
    if (!is_listed_[address]) addresses_.push_back(address);
    is_listed_[address] = true;
  }
  void clear() {
    for (const int address : addresses_) is_listed_[address] = false;
    addresses_.clear();
  }
  std::span<const int> all() const { return addresses_; }

 private:
  std::vector<bool> is_listed_;
  std::vector<int> addresses_;
};

}  // namespace tucana::grape
